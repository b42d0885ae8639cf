import {
  changed,
  type Controller,
  defineController,
  flag,
  isDeleting,
  keyOf,
  reconcileKeys,
  requeueAfter,
  type Setup,
} from '@outtree/controller-framework';
import { DeviceClass, DeviceTaintRule } from '../../../kinds.js';
import { evictPod } from '../../../pods/disruption-target.js';
import { evictionMeter } from '../../../pods/eviction-metrics.js';
import { claimKeysOf } from '../pod-claims.js';
import { deadlineOf, slicePoolKey, threatens } from './deadline.js';
import { ruleStatusLoop } from './rule-status-loop.js';
import { DeviceSurvey, readLive, type Ruling } from './survey.js';

const NAME = 'device-taint-eviction-controller';
const EVENT = 'DeviceTaintManagerEviction';
const REASON = 'DeletionByDeviceTaintManager';
const DELAY_BUCKETS = [0.005, 0.025, 0.1, 0.5, 1, 2.5, 10, 30, 60, 120, 180, 240];

/** Rules came with device taints, and later got a gate of their own. */
async function rulingIn({
  cache,
  gates,
}: Pick<Setup, 'cache' | 'gates'>): Promise<Ruling | undefined> {
  const standAlone = gates.enabled('DeviceTaintRulesStandAlone');
  if (standAlone && !gates.enabled('DRADeviceTaintRules')) return undefined;
  const { selects } = await import('./expressions.js');
  const rules = cache.of(DeviceTaintRule, { ifServed: true });
  return { rules, classes: cache.of(DeviceClass), standAlone, selects };
}

export const deviceTaintEviction: Controller = defineController({
  name: NAME,
  summary: 'Evicts the pods that use a device with a NoExecute taint that they do not tolerate.',
  serviceAccount: NAME,
  gates: ['DynamicResourceAllocation', 'DRADeviceTaints'],
  removals: {
    DeviceTainted:
      'A pod that does not, or no longer, tolerate a NoExecute taint of a device that it uses.',
  },
  flags: { 'concurrent-device-taint-eviction-syncs': flag.workers(8, 'pods with devices') },
  async setup({ cache, flags, gates, metrics }) {
    const ruling = await rulingIn({ cache, gates });
    const survey = new DeviceSurvey(cache, ruling);
    const count = evictionMeter(metrics, 'device_taint_eviction_controller', DELAY_BUCKETS);
    /** The UID of each pod whose toleration is running out. */
    const waiting = new Map<string, string>();
    const evictions = new Map<string, number>();

    const triggered = reconcileKeys()
      .named(NAME)
      .workers(flags['concurrent-device-taint-eviction-syncs'])
      .watches(
        survey.pods,
        (pod) => (survey.hasClaims(pod) ? keyOf(pod) : undefined),
        changed((pod) => survey.hasClaims(pod) && [pod.spec.nodeName, claimKeysOf(pod)]),
      )
      .watches(survey.claims, (claim) => survey.usersOf(claim))
      .watches(survey.slices, (slice) => survey.usersOfPool(slicePoolKey(slice)));
    if (ruling) {
      triggered
        .watches(
          ruling.rules,
          () => survey.allUsers(),
          changed(({ spec }) => spec),
        )
        .watches(ruling.classes, () => survey.allUsers());
    }
    const evicting = triggered.withKey(async (key, context) => {
      const { client, clock, events, log } = context;
      const pod = survey.pods.get(key);
      const awaitedUid = waiting.get(key);
      waiting.delete(key);
      if (!pod || isDeleting(pod)) return undefined;
      const devices = survey.devicesOf(pod);
      let sources = survey.sources(context);
      let deadline = deadlineOf(devices, sources);
      if (deadline && deadline.at <= clock.now()) {
        sources = await readLive(sources, devices, client);
        deadline = deadlineOf(devices, sources);
      }
      if (!deadline) {
        if (awaitedUid === pod.metadata.uid)
          events.normal(pod, EVENT, 'The eviction is called off');
        return undefined;
      }
      const { at, message } = deadline;
      if (at > clock.now()) {
        waiting.set(key, pod.metadata.uid);
        return requeueAfter(at - clock.now());
      }
      const disruption = { reason: REASON, message, observedGeneration: undefined };
      await evictPod(client, { reason: 'DeviceTainted' }, pod, disruption, clock.now());
      log.info('Evicted a pod', { cause: message });
      count(clock.now() - at);
      for (const rule of ruling?.standAlone ? sources.rules : []) {
        if (rule.spec.taint.effect === 'NoExecute' && threatens(rule, devices, sources))
          evictions.set(rule.metadata.uid, (evictions.get(rule.metadata.uid) ?? 0) + 1);
      }
      return undefined;
    });
    return ruling?.standAlone ? [evicting, ruleStatusLoop(ruling, survey, evictions)] : evicting;
  },
});
