import {
  changed,
  type Context,
  type Controller,
  defineController,
  every,
  ignoring,
  isEqual,
  isNotFound,
  keyOf,
  mapConcurrently,
  reconcile,
  timestamp,
} from '@outtree/controller-framework';
import { Lease, Node, Pod } from '@outtree/controller-framework/kinds';
import { nodesIn, type NodeView } from '../../../views/nodes.js';
import { byNodeName, isPodReady, podsIn, type PodView } from '../../../views/pods.js';
import { lifecycleFlags } from './flags.js';
import { Heartbeats } from './heartbeats.js';
import { isEvicting, missingLabels, readiness, wantedTaints } from './marks.js';
import { Monitor } from './monitor.js';

const PODS_AT_ONCE = 8;

export const nodeLifecycle: Controller = defineController({
  name: 'node-lifecycle-controller',
  aliases: ['nodelifecycle'],
  summary:
    "Notices silent Nodes, taints Nodes by their conditions, and marks a silent Node's pods not ready.",
  serviceAccount: 'node-controller',
  eventSource: 'node-controller',
  flags: lifecycleFlags,
  setup({ cache, clock, flags, metrics }) {
    const [nodes, pods] = [nodesIn(cache), podsIn(cache)];
    const podsByNode = pods.index(byNodeName);
    // All of them, so that the garbage collector's watch is the same one.
    const heartbeats = new Heartbeats(nodes, cache.metadataOf(Lease), clock);
    const monitor = new Monitor({ nodes, heartbeats, flags, metrics });
    const isUnreachable = (node: NodeView | undefined): boolean =>
      node !== undefined && readiness(node) === 'Unknown';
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

    // Judged by state and not by the change, so that a restart half way misses no pod.
    const unreadyPods = reconcile(nodes)
      .named('node_lifecycle_controller_pods')
      .when(changed(readiness))
      .onChange(pods, (_before, pod, queue) => {
        const node = nodes.get(pod?.spec.nodeName ?? '');
        if (pod && node && isUnreachable(node) && isPodReady(pod)) queue.add(keyOf(node));
      })
      .with(async (node, context) => {
        await mapConcurrently(
          isUnreachable(node) ? podsByNode.get(keyOf(node)).filter(isPodReady) : [],
          PODS_AT_ONCE,
          async (pod) => {
            if (isUnreachable(nodes.get(node.metadata))) await markNotReady(pod, context);
          },
        );
      });

    return [
      taints,
      unreadyPods,
      every('node_monitor', flags['node-monitor-period'], (context) =>
        monitor.pass(taints, context),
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
  const saved = await client.patch(
    Node,
    node,
    { metadata: { labels }, spec: { taints } },
    { ifUnchanged: true },
  );
  if (isEvicting(saved) && !isEvicting(node))
    log.info('The Node has failed, and now evicts its pods');
}

async function markNotReady(pod: PodView, { client, clock, events }: Context): Promise<void> {
  const conditions = [
    { type: 'Ready', status: 'False', lastTransitionTime: timestamp(clock.now()) },
  ];
  const saved = await client
    .strategicPatch(Pod, pod, { status: { conditions } }, { subresource: 'status' })
    .catch(ignoring(isNotFound));
  if (saved) events.warning(pod, 'NodeNotReady', "The pod's Node has stopped reporting");
}
