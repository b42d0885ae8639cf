import {
  type Client,
  type Controller,
  defineController,
  every,
  flag,
  ignoring,
  isDeleting,
  isHeld,
  isNotFound,
  mapConcurrently,
  remainingWait,
} from '@outtree/controller-framework';
import { Node, Pod } from '@outtree/controller-framework/kinds';
import { MetricFamily } from '../../metric-family.js';
import { disruptionCondition } from '../../pods/disruption-target.js';
import { patchPodStatus } from '../../pods/status.js';
import { nodesIn, type NodeView } from '../../views/nodes.js';
import { byNodeName, isPodFinished, podsIn, type PodView } from '../../views/pods.js';
import { isOutOfService, surplusPods } from './pod-garbage.js';

const PERIOD_MS = 20_000;
/** A pod can be bound to a Node just before that registers, or while it registers again. */
const MISSING_NODE_WAIT_MS = 40_000;
const PODS_AT_ONCE = 16;
/** No Node can have this name. */
const NO_NODE = '-';
const ORPHANED = { reason: 'DeletionByPodGC', message: "The pod's Node no longer exists" };

/** By the `reason` label of the metrics. */
const REASONS = {
  terminated: 'TooManyFinishedPods',
  unscheduled: 'NeverScheduled',
  'out-of-service': 'NodeOutOfService',
  orphaned: 'NodeGone',
};

export const podGarbageCollector: Controller = defineController({
  name: 'pod-garbage-collector-controller',
  aliases: ['podgc'],
  summary: 'Deletes surplus finished pods, and pods that no kubelet will ever end.',
  serviceAccount: 'pod-garbage-collector',
  removals: {
    TooManyFinishedPods: 'A finished pod beyond --terminated-pod-gc-threshold.',
    NeverScheduled: 'A terminating pod that has no Node.',
    NodeOutOfService:
      'A terminating pod on a Node that is not ready and is tainted out-of-service.',
    NodeGone: 'A pod whose Node no longer exists.',
  },
  flags: {
    'terminated-pod-gc-threshold': flag.integer(
      12_500,
      'How many finished pods are kept. With 0 or less, all are.',
    ),
  },
  setup({ cache, flags, metrics }) {
    const [nodes, pods] = [nodesIn(cache), podsIn(cache)];
    const byNode = pods.index(byNodeName);
    const finished = pods.index((pod) => (isPodFinished(pod) ? 'yes' : undefined));
    const terminatingByNode = pods.index((pod) =>
      isDeleting(pod) && !isSpent(pod) ? (pod.spec.nodeName ?? NO_NODE) : undefined,
    );
    const family = new MetricFamily(metrics, 'pod_gc_collector', ['namespace', 'reason']);
    const deleted = family.counter('force_delete_pods_total', 'Pods deleted by force.');
    const failed = family.counter(
      'force_delete_pod_errors_total',
      'Failures to delete a pod by force.',
    );
    let missingSince = new Map<string, number>();

    return every('orphaned_pods_nodes', PERIOD_MS, async (context) => {
      const { client, clock } = context;
      const errors: unknown[] = [];
      const collect = (
        doomed: readonly PodView[],
        reason: keyof typeof REASONS,
      ): Promise<unknown> =>
        mapConcurrently(
          doomed.filter((pod) => !isSpent(pod)),
          PODS_AT_ONCE,
          async (pod) => {
            const labels = { namespace: pod.metadata.namespace, reason };
            const why = REASONS[reason];
            const prepare = (): Promise<void> => {
              deleted.inc(labels);
              return markFailed(client.because(why), pod, reason === 'orphaned', clock.now());
            };
            await client
              .because(why)
              .delete(Pod, pod, { gracePeriodSeconds: 0, prepare })
              .catch((error: unknown) => {
                if (isHeld(error)) return;
                failed.inc(labels);
                errors.push(error);
              });
          },
        );
      // Not a premise, which would end the pass for all other Nodes too.
      const liveNodeIs = (
        name: string,
        test: (node: NodeView | undefined) => boolean,
      ): Promise<boolean> =>
        client.get(Node, { name }).then(test, (error: unknown) => {
          errors.push(error);
          return false;
        });

      await collect(
        surplusPods(finished.get('yes'), flags['terminated-pod-gc-threshold']),
        'terminated',
      );
      await collect(terminatingByNode.get(NO_NODE), 'unscheduled');
      for (const name of terminatingByNode.values()) {
        if (isOutOfService(nodes.get(name)) && (await liveNodeIs(name, isOutOfService)))
          await collect(terminatingByNode.get(name), 'out-of-service');
      }
      const missing = byNode.values().filter((name) => !nodes.get(name));
      missingSince = new Map(
        missing.map((name) => [name, missingSince.get(name) ?? clock.monotonic()]),
      );
      for (const [name, since] of missingSince) {
        if (remainingWait(context, since, MISSING_NODE_WAIT_MS) > 0) continue;
        if (await liveNodeIs(name, (node) => !node)) await collect(byNode.get(name), 'orphaned');
      }
      if (errors.length > 0) throw errors[0];
    });
  },
});

/** Only finalizers keep it, so deleting it again would change nothing. */
function isSpent(pod: PodView): boolean {
  return isPodFinished(pod) && pod.metadata.deletionGracePeriodSeconds === 0;
}

/** The phase goes first, so that a Job or a StatefulSet sees the pod end. */
async function markFailed(
  client: Client,
  pod: PodView,
  orphaned: boolean,
  now: number,
): Promise<void> {
  if (isPodFinished(pod)) return;
  const condition = orphaned ? disruptionCondition(pod, ORPHANED, now) : undefined;
  const status = {
    phase: 'Failed',
    observedGeneration: pod.metadata.generation,
    conditions: condition && [condition],
  };
  await patchPodStatus(client, pod, status).catch(ignoring(isNotFound));
}
