import {
  type Controller,
  defineController,
  exponentialBuckets,
  isDeleting,
  isEqual,
  keyOf,
  type Premise,
  reconcileKeys,
  requeueAfter,
} from '@outtree/controller-framework';
import { Node, type Taint } from '@outtree/controller-framework/kinds';
import { evictPod } from '../../../pods/disruption-target.js';
import { evictionMeter } from '../../../pods/eviction-metrics.js';
import { nodesIn } from '../../../views/nodes.js';
import { byNodeName, podsIn, type PodView } from '../../../views/pods.js';
import { InheritedTaints } from './inherited-taints.js';
import { lifecycleFlags } from '../lifecycle/flags.js';
import { evictionPolicy } from '../lifecycle/zones.js';
import { type Countdown, countDown, evictingTaints } from './toleration.js';

const EVENT = 'TaintManagerEviction';
const DISRUPTION = {
  reason: 'DeletionByTaintManager',
  message: 'The pod does not tolerate a NoExecute taint of its Node',
};

export const taintEviction: Controller = defineController({
  name: 'taint-eviction-controller',
  summary: 'Deletes pods that do not, or no longer, tolerate a NoExecute taint of their Node.',
  serviceAccount: 'node-controller',
  removals: {
    NodeTainted: 'A pod that does not, or no longer, tolerate a NoExecute taint of its Node.',
  },
  flags: lifecycleFlags,
  setup({ cache, clock, flags, metrics }) {
    const [nodes, pods] = [nodesIn(cache), podsIn(cache)];
    const podsByNode = pods.index(byNodeName);
    const taintsOver = (pod: PodView): Taint[] =>
      evictingTaints(nodes.get(pod.spec.nodeName ?? ''));
    const countdowns = new Map<string, Countdown & { readonly uid: string }>();
    // Long enough for a live kubelet to report, or for all Nodes to be found silent and be spared.
    const hearingMs = flags['node-monitor-grace-period'] + 2 * flags['node-monitor-period'];
    const inherited = new InheritedTaints(nodes, clock, hearingMs);
    const buckets = exponentialBuckets(0.005, 4, 9);
    const count = evictionMeter(metrics, 'taint_eviction_controller', buckets);

    const evictions = reconcileKeys()
      .named('noexec_taint_pod')
      .workers(8)
      .onStart(() => inherited.takeOver(evictionPolicy(flags)))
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
      .withKey(async (key, { client, events }) => {
        const pod = pods.get(key);
        const running =
          countdowns.get(key)?.uid === pod?.metadata.uid ? countdowns.get(key) : undefined;
        countdowns.delete(key);
        if (!pod || isDeleting(pod)) return undefined;
        const now = clock.monotonic();
        const moment = { monotonic: now, wall: clock.now() };
        const countdown = countDown(pod, taintsOver(pod), running, moment);
        if (countdown.endsAt === Infinity) {
          if (running) events.normal(pod, EVENT, 'The pod is no longer to be deleted');
          return undefined;
        }
        countdowns.set(key, { ...countdown, uid: pod.metadata.uid });
        const node = nodes.get(pod.spec.nodeName ?? '');
        const endsAt = Math.min(countdown.endsAt, inherited.endFor(pod, node));
        if (endsAt > now) return requeueAfter(endsAt - now);

        // The cache may show a pod's binding before the removal of the taint that allowed it.
        const provided: Premise = async (reader) => {
          const live = await reader.get(Node, { name: pod.spec.nodeName ?? '' });
          const liveEnd = countDown(pod, evictingTaints(live), countdown, moment).endsAt;
          return Math.min(liveEnd, inherited.endFor(pod, live)) <= now;
        };
        const why = { reason: 'NodeTainted', objects: node && [node], provided };
        await evictPod(client, why, pod, DISRUPTION, clock.now());
        events.normal(pod, EVENT, 'Deleted the pod, for a NoExecute taint of its Node');
        count(clock.monotonic() - endsAt);
        return undefined;
      });
    return [evictions, inherited.recorder];
  },
});
