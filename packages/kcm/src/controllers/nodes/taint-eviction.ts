import {
  type Controller,
  defineController,
  exponentialBuckets,
  isDeleting,
  isEqual,
  keyOf,
  reconcileKeys,
  requeueAfter,
} from '@outtree/controller-framework';
import { Node, type Taint } from '@outtree/controller-framework/kinds';
import { evictPod } from '../../common/disruption-target.js';
import { nodesIn, type NodeView } from '../../views/nodes.js';
import { byNodeName, podsIn, type PodView } from '../../views/pods.js';
import { type Countdown, countDown } from './toleration.js';

/** For a cache that disagrees with the live Node. */
const RECHECK_MS = 5000;
const EVENT = 'TaintManagerEviction';
const DISRUPTION = {
  reason: 'DeletionByTaintManager',
  message: 'The pod does not tolerate a NoExecute taint of its Node',
};

function evictingTaints(node: NodeView | undefined): Taint[] {
  return node?.spec.taints?.filter(({ effect }) => effect === 'NoExecute') ?? [];
}

export const taintEviction: Controller = defineController({
  name: 'taint-eviction-controller',
  summary: 'Deletes pods that do not, or no longer, tolerate a NoExecute taint of their Node.',
  serviceAccount: 'node-controller',
  gates: ['SeparateTaintEvictionController'],
  setup({ cache, metrics }) {
    const [nodes, pods] = [nodesIn(cache), podsIn(cache)];
    const podsByNode = pods.index(byNodeName);
    const taintsOver = (pod: PodView): Taint[] =>
      evictingTaints(nodes.get(pod.spec.nodeName ?? ''));
    const countdowns = new Map<string, Countdown & { readonly uid: string }>();
    const deletions = metrics.counter({
      name: 'taint_eviction_controller_pod_deletions_total',
      help: 'Pods deleted for a taint.',
    });
    const lateness = metrics.histogram({
      name: 'taint_eviction_controller_pod_deletion_duration_seconds',
      help: "Time from the end of a pod's toleration until it was deleted.",
      buckets: exponentialBuckets(0.005, 4, 9),
    });

    return reconcileKeys()
      .named('noexec_taint_pod')
      .workers(8)
      .onChange(pods, (before, after, queue) => {
        const pod = after ?? before;
        if (pod && (taintsOver(pod).length > 0 || (!after && countdowns.has(keyOf(pod)))))
          queue.add(keyOf(pod));
      })
      .onChange(nodes, (before, after, queue) => {
        if (isEqual(evictingTaints(before), evictingTaints(after))) return;
        for (const pod of podsByNode.get((after ?? before)?.metadata.name ?? ''))
          queue.add(keyOf(pod));
      })
      .withKey(async (key, { client, clock, events }) => {
        const pod = pods.get(key);
        const running =
          countdowns.get(key)?.uid === pod?.metadata.uid ? countdowns.get(key) : undefined;
        countdowns.delete(key);
        if (!pod || isDeleting(pod)) return undefined;
        const now = clock.monotonic();
        const countdown = countDown(pod, taintsOver(pod), running, now);
        if (countdown.endsAt === Infinity) {
          if (running) events.normal(pod, EVENT, 'The pod is no longer to be deleted');
          return undefined;
        }
        countdowns.set(key, { ...countdown, uid: pod.metadata.uid });
        if (countdown.endsAt > now) return requeueAfter(countdown.endsAt - now);

        // The cache may show a pod's binding before the removal of the taint that allowed it.
        const live = await client.get(Node, { name: pod.spec.nodeName ?? '' });
        if (countDown(pod, evictingTaints(live), countdown, now).endsAt > now)
          return requeueAfter(RECHECK_MS);
        await evictPod(client, pod, DISRUPTION, clock.now());
        events.normal(pod, EVENT, 'Deleted the pod, for a NoExecute taint of its Node');
        deletions.inc();
        lateness.observe((clock.monotonic() - countdown.endsAt) / 1000);
        return undefined;
      });
  },
});
