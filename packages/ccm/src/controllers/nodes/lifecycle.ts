import { CloudControllers, Taints } from '@outtree/cloud-provider-api';
import {
  changed,
  type Context,
  defineController,
  flag,
  isConflict,
  isDeleting,
  isHeld,
  messageOf,
  reconcile,
  ReconcileError,
  requeueAfter,
  skip,
  type Why,
} from '@outtree/controller-framework';
import { Node } from '@outtree/controller-framework/kinds';
import { callFor, type Cloud, type CloudController } from '../../cloud.js';
import { fateOf } from './fate.js';
import { MissingNodes } from './missing-nodes.js';
import { hasTaint, isReady, nodesIn, type NodeView } from './view.js';

export const cloudNodeLifecycle: CloudController = defineController({
  ...CloudControllers.nodeLifecycle,
  summary: 'Deletes a Node whose machine is gone, and taints one whose machine is stopped.',
  serviceAccount: 'node-controller',
  removals: {
    InstanceTerminated:
      'A Node that is not ready, and whose machine is terminated or whose Fargate task has ended.',
    InstanceNotFound: 'A Node that is not ready, and of whose machine the cloud has no record.',
  },
  flags: {
    'node-monitor-period': flag.duration(
      '5s',
      'How often the cloud is asked about a Node that is not ready.',
      { min: 1 },
    ),
    'node-not-found-grace-period': flag.duration(
      '2m',
      'How old a Node must be before it is deleted because the cloud has no record of its machine.',
    ),
  },
  setup({ cache, flags }, { provider: { instances } }: Cloud) {
    if (!instances) return skip('the provider has no instances');
    const periodMs = flags['node-monitor-period'];
    const nodes = nodesIn(cache);
    const graceMs = flags['node-not-found-grace-period'];
    const missing = new MissingNodes(nodes, instances, { graceMs, periodMs });

    return reconcile(nodes)
      .named('cloud-node-lifecycle')
      .workers(100)
      .backoff({ initialMs: Math.min(periodMs, 1000), maxMs: Math.max(periodMs, 60_000) })
      .when(changed((node) => [isReady(node), hasTaint(node, Taints.shutdown)]))
      .with(async (node, context) => {
        if (isReady(node)) return setShutdownTaint(node, false, context);
        if (isDeleting(node)) return undefined;
        const state = await instances.state(node, callFor(context, node));
        const confirmed = missing.note(node, state, context);
        const fate = fateOf(node, { state, confirmed, now: context.clock.now(), graceMs });
        if (fate === 'delete') {
          const why =
            state === 'terminated' || !missing.leavesRecord(node)
              ? { reason: 'InstanceTerminated' }
              : { reason: 'InstanceNotFound', hold: await missing.hold(context) };
          return deleteNode(node, why, context);
        }
        if (fate === 'taint') await setShutdownTaint(node, true, context);
        // Checks fall on the same ticks, so that the provider can batch them.
        return requeueAfter(periodMs - (context.clock.monotonic() % periodMs));
      });
  },
});

async function setShutdownTaint(
  node: NodeView,
  wanted: boolean,
  { client }: Context,
): Promise<void> {
  if (hasTaint(node, Taints.shutdown) === wanted) return;
  const others = node.spec.taints?.filter(({ key }) => key !== Taints.shutdown) ?? [];
  const taints = wanted ? [...others, { key: Taints.shutdown, effect: 'NoSchedule' }] : others;
  await client
    .because(wanted ? 'InstanceStopped' : 'NodeReady')
    .patch(Node, node, { spec: { taints } }, { ifUnchanged: true });
}

async function deleteNode(node: NodeView, why: Why, { client, events }: Context): Promise<void> {
  try {
    // A Node that has reported since it was read is judged again.
    if (await client.because(why).delete(Node, node, { ifUnchanged: true }))
      events.normal(node, 'DeletingNode', 'Deleted the Node, because its machine is gone');
  } catch (cause) {
    throw isConflict(cause) || isHeld(cause)
      ? cause
      : new ReconcileError('DeletingNodeFailed', messageOf(cause), { cause });
  }
}
