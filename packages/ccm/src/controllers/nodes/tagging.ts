import { createHash } from 'node:crypto';
import { InstanceNotFoundError } from '@outtree/cloud-provider-api';
import {
  changed,
  defineController,
  exponentialBuckets,
  flag,
  isDeleting,
  isHeld,
  labelOf,
  messageOf,
  RateLimiter,
  reconcile,
  ReconcileError,
  reconcileKeys,
  skip,
  type StringMap,
  UsageError,
} from '@outtree/controller-framework';
import { afterDeletion } from '@outtree/controller-framework/component';
import { Node } from '@outtree/controller-framework/kinds';
import { because, callFor, type Cloud, type CloudController } from '../../cloud.js';
import { ageMs, nodesIn, type NodeView } from './view.js';

const BACKOFF = { initialMs: 250, maxMs: 300_000 };
const MAX_UNTAG_RETRIES = 9;
/** For this long, a machine that the cloud does not know may just be new. */
const NEW_NODE_MS = 5 * 60_000;

/** The label value that says that a Node's machine has these tags. */
function tagsDigest(tags: StringMap): string {
  const pairs = Object.entries(tags).map(([key, value]) => `${key}=${value}`);
  return createHash('md5').update(pairs.sort().join()).digest('hex');
}

export const tagging: CloudController = defineController({
  name: 'tagging',
  summary: "Puts --tags on each Node's machine, and takes them off when the Node is deleted.",
  serviceAccount: 'tagging-controller',
  disabledByDefault: true,
  removals: { NodeDeleted: "The tags on a deleted Node's machine." },
  flags: {
    tags: flag.map('The tags for each machine.'),
    resources: flag.list([], 'What to tag. Only "instance" is known.'),
    'tagging-controller-concurrent-node-syncs': flag.workers(1, 'Nodes'),
    'tagging-controller-rate-limit': flag.number(
      0,
      'Machines tagged a second. It applies only with a burst limit.',
      { min: 0 },
    ),
    'tagging-controller-burst-limit': flag.integer(0, 'Machines tagged at once above that rate.', {
      min: 0,
    }),
    'tagging-controller-enable-batching': flag.boolean(
      false,
      'Tag at least 50 machines at once, so that the provider can batch its calls.',
    ),
  },
  setup({ cache, clock, flags, metrics }, { name, provider: { instanceTags } }: Cloud) {
    if (!instanceTags) return skip('the provider cannot tag instances');
    const { tags, resources, 'tagging-controller-burst-limit': burst } = flags;
    if (Object.keys(tags).length === 0)
      throw new UsageError('the tagging controller needs --tags=key=value,...');
    if (resources.length === 0 || resources.some((resource) => resource !== 'instance')) {
      throw new UsageError('the tagging controller needs --resources=instance');
    }
    const [label, digest] = [`k8s.io/cloud-provider-${name}`, tagsDigest(tags)];
    const workers = Math.max(
      flags['tagging-controller-concurrent-node-syncs'],
      flags['tagging-controller-enable-batching'] ? 50 : 1,
    );
    const limiter = new RateLimiter(
      { perSecond: burst > 0 ? flags['tagging-controller-rate-limit'] : 0, burst },
      clock,
    );
    const errors = metrics.counter({
      name: `cloudprovider_${name.replace(/\W/g, '_')}_tagging_controller_work_item_errors_total`,
      help: 'Failures to tag or untag a machine.',
      labelNames: ['error_type', 'instance_id'],
    });
    const countError = ({ spec }: NodeView, type: string): void =>
      errors.inc({ error_type: type, instance_id: spec.providerID?.split('/').at(-1) ?? '' });
    const delay = metrics.histogram({
      name: 'tagging_controller_inital_node_tagging_delay_seconds',
      help: "Time from a Node's creation until its machine was first tagged.",
      buckets: exponentialBuckets(1, 4, 6),
    });
    const nodes = nodesIn(cache);
    const providerIdOf = ({ spec }: NodeView): string | undefined => spec.providerID;
    const byProviderId = nodes.index(providerIdOf);

    const tag = reconcile(nodes)
      .named('tagging-controller')
      .workers(workers)
      .backoff(BACKOFF)
      .when(changed((node) => [node.spec.providerID, labelOf(node, label)]))
      .with(async (node, context) => {
        if (!node.spec.providerID || isDeleting(node) || labelOf(node, label) === digest) return;
        await limiter.take(context.signal);
        const tagsMissing = because(context, 'TagsMissing', node);
        const tagged = await instanceTags
          .add(node, tags, callFor(tagsMissing, node))
          .catch((cause: unknown) => {
            countError(node, 'total_errors');
            const terminal =
              cause instanceof InstanceNotFoundError && ageMs(node, clock.now()) > NEW_NODE_MS;
            throw new ReconcileError('TaggingFailed', messageOf(cause), { cause, terminal });
          });
        if (!tagged) return;
        await context.client
          .because('MachineTagged')
          .patch(Node, node, { metadata: { labels: { [label]: digest } } });
        if (labelOf(node, label) === undefined) delay.observe(ageMs(node, clock.now()) / 1000);
      });

    const untagging = reconcileKeys().named('untagging').workers(workers).backoff(BACKOFF);
    const untag = afterDeletion(untagging, nodes, providerIdOf, async (node, context) => {
      try {
        await limiter.take(context.signal);
        // The machine may have registered again.
        if (byProviderId.count(node.spec.providerID ?? '') === 0)
          await instanceTags.remove(node, tags, callFor(because(context, 'NodeDeleted', node)));
      } catch (error) {
        if (isHeld(error)) throw error;
        const givesUp = context.failures >= MAX_UNTAG_RETRIES;
        countError(node, givesUp ? 'errors_after_retries_exhausted' : 'total_errors');
        if (!givesUp) throw error;
        context.log.error(error, 'Leaving the tags on the machine');
      }
    });
    return [tag, untag];
  },
});
