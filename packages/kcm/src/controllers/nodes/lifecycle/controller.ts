import {
  changed,
  type Context,
  type Controller,
  defineController,
  every,
  isEqual,
  reconcile,
} from '@outtree/controller-framework';
import { Lease, Node } from '@outtree/controller-framework/kinds';
import { nodesIn, type NodeView } from '../../../views/nodes.js';
import { podsIn } from '../../../views/pods.js';
import { lifecycleFlags } from './flags.js';
import { Heartbeats } from './heartbeats.js';
import { isEvicting, missingLabels, wantedTaints } from './marks.js';
import { Monitor } from './monitor.js';
import { Silence } from './silence.js';
import { unreadyPodsLoop } from './unready-pods.js';

export const nodeLifecycle: Controller = defineController({
  name: 'node-lifecycle-controller',
  aliases: ['nodelifecycle'],
  summary:
    "Notices silent Nodes, taints Nodes by their conditions, and marks a silent Node's pods not ready.",
  serviceAccount: 'node-controller',
  eventSource: 'node-controller',
  flags: lifecycleFlags,
  setup({ cache, clock, flags, metrics }) {
    const nodes = nodesIn(cache);
    // All of them, so that the garbage collector's watch is the same one.
    const heartbeats = new Heartbeats(nodes, cache.metadataOf(Lease), clock);
    const parts = { nodes, heartbeats, flags, metrics };
    const monitor = new Monitor(parts);
    const silence = new Silence(parts, cache.openMetadata(Node));
    const known = new Map<string, NodeView>();

    const taints = reconcile(nodes)
      .named('node_lifecycle_controller')
      .workers(8)
      .when(
        changed(({ metadata, spec, status }) => [
          metadata.labels,
          spec.taints,
          spec.unschedulable,
          status.conditions?.map((each) => each.type + each.status),
        ]),
      )
      .onStart(() => heartbeats.restart())
      .withKey(async (name, context) => {
        const [before, node] = [known.get(name), nodes.get(name)];
        const replaced = before?.metadata.uid !== node?.metadata.uid;
        if (before && replaced)
          context.events.normal(before, 'RemovingNode', 'The Node is no longer monitored');
        if (node && replaced)
          context.events.normal(node, 'RegisteredNode', 'The Node is monitored');
        if (!node) return void known.delete(name);
        known.set(name, node);
        await saveMarks(node, monitor.evicts(node), context);
      });

    return [
      taints,
      unreadyPodsLoop(nodes, podsIn(cache)),
      every('node_monitor', flags['node-monitor-period'], (context) => {
        // Eviction is judged before silence is written, so a zone's rate counts that pass's failures.
        monitor.judgeEvictions(taints, context);
        return silence.markSilentNodes(context);
      }),
      every('node_live_reads', flags['node-monitor-period'], (context) =>
        silence.lookPastWatches(context),
      ),
    ];
  },
});

async function saveMarks(
  node: NodeView,
  evict: boolean,
  { client, clock, log }: Context,
): Promise<void> {
  const taints = wantedTaints(node, evict, clock.now());
  const labels = missingLabels(node);
  if (isEqual(taints, node.spec.taints ?? []) && Object.keys(labels).length === 0) return;
  const saved = await client
    .because('TaintsOrLabelsOutdated')
    .patch(Node, node, { metadata: { labels }, spec: { taints } }, { ifUnchanged: true });
  if (isEvicting(saved) && !isEvicting(node))
    log.info('The Node has failed, and now evicts its pods');
}
