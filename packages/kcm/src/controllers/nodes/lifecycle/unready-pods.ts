import {
  type Client,
  type Context,
  ignoring,
  isNotFound,
  keyOf,
  type Loop,
  reconcileKeys,
  type Store,
  timestamp,
} from '@outtree/controller-framework';
import { patchPodStatus } from '../../../pods/status.js';
import type { NodeView } from '../../../views/nodes.js';
import { byNodeName, isPodReady, type PodView } from '../../../views/pods.js';
import {
  hasLiveKubelet,
  type ManagedFields,
  type Standing,
  stepFor,
  unknownSince,
} from './pod-readiness.js';

/** Takes the pods of a Node that has gone unknown out of their Services. */
export function unreadyPodsLoop(nodes: Store<NodeView>, pods: Store<PodView>): Loop {
  const podsByNode = pods.index(byNodeName);
  const nodeOf = (pod: PodView): NodeView | undefined => nodes.get(pod.spec.nodeName ?? '');
  /** By the pod's UID. */
  const standings = new Map<string, Standing>();
  const stepOf = (pod: PodView): ReturnType<typeof stepFor> =>
    stepFor(pod, nodeOf(pod), standings.get(pod.metadata.uid));

  return reconcileKeys()
    .named('node_lifecycle_controller_pods')
    .workers(40)
    .backoff({ initialMs: 5, maxMs: 5000 })
    .onChange(nodes, (before, after, queue) => {
      if (unknownSince(before) === unknownSince(after)) return;
      const wentUnknown = before !== undefined && unknownSince(after) !== undefined;
      for (const pod of podsByNode.get((after ?? before)?.metadata.name ?? '')) {
        if (wentUnknown && isPodReady(pod)) standings.set(pod.metadata.uid, 'owed');
        else standings.delete(pod.metadata.uid);
        if (stepOf(pod) !== 'leave') queue.add(keyOf(pod));
      }
    })
    .onChange(pods, (before, pod, queue) => {
      if (!pod) return void standings.delete(before?.metadata.uid ?? '');
      // This also settles a mark that was stored although its request failed.
      if (before && isPodReady(before) && !isPodReady(pod) && standings.has(pod.metadata.uid))
        standings.set(pod.metadata.uid, 'settled');
      if (stepOf(pod) !== 'leave') queue.add(keyOf(pod));
    })
    .withKey(async (key, context) => {
      const pod = pods.get(key);
      if (!pod) return;
      const { uid } = pod.metadata;
      if (stepOf(pod) === 'ask-who-wrote') {
        const managedFields = await readManagedFields(pod, context.client);
        // The Node may have recovered, or failed afresh, during the read.
        if (stepOf(pod) === 'ask-who-wrote')
          standings.set(uid, hasLiveKubelet(managedFields, nodeOf(pod)) ? 'settled' : 'owed');
      }
      if (stepOf(pod) !== 'mark') return;
      await markNotReady(pod, context);
      if (standings.has(uid)) standings.set(uid, 'settled');
    });
}

/** Caches and `get` drop managed fields. It is a list, because a plan may not get pods. */
async function readManagedFields({ metadata }: PodView, client: Client): Promise<ManagedFields[]> {
  const { items } = (await client.getPath(`/api/v1/namespaces/${metadata.namespace}/pods`, {
    query: { fieldSelector: `metadata.name=${metadata.name}` },
  })) as { items: { metadata: { managedFields?: ManagedFields[] } }[] };
  return items[0]?.metadata.managedFields ?? [];
}

async function markNotReady(pod: PodView, { client, clock, events }: Context): Promise<void> {
  const conditions = [
    { type: 'Ready', status: 'False', lastTransitionTime: timestamp(clock.now()) },
  ];
  const writer = client.because('NodeNotReady');
  const saved = await patchPodStatus(writer, pod, { conditions }).catch(ignoring(isNotFound));
  if (saved) events.warning(pod, 'NodeNotReady', "The pod's Node has stopped reporting");
}
