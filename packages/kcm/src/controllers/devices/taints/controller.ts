import {
  changed,
  type Client,
  type Context,
  type Controller,
  defineController,
  isDeleting,
  keyOf,
  messageOf,
  reconcileKeys,
  requeueAfter,
} from '@outtree/controller-framework';
import {
  DeviceClass,
  DeviceTaintRule,
  ResourceClaim,
  ResourceSlice,
} from '@outtree/controller-framework/kinds';
import { evictPod } from '../../../pods/disruption-target.js';
import { podsIn, type PodView } from '../../../views/pods.js';
import { claimKeyOf, claimKeysOf, isReservedFor, mayUse } from '../pod-claims.js';
import {
  type Allocated,
  allocatedTo,
  deadlineOf,
  poolKeyOf,
  slicePoolKey,
  type TaintSources,
} from './deadline.js';

const NAME = 'device-taint-eviction-controller';
const EVENT = 'DeviceTaintManagerEviction';
const REASON = 'DeletionByDeviceTaintManager';

function poolKeysOf(claim: ResourceClaim): string[] {
  return [...new Set(allocatedTo(claim).map(poolKeyOf))];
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
  async setup({ cache, metrics }) {
    const { selects } = await import('./expressions.js');
    const [pods, claims, slices] = [
      podsIn(cache),
      cache.of(ResourceClaim),
      cache.of(ResourceSlice),
    ];
    const [rules, classes] = [cache.of(DeviceTaintRule), cache.of(DeviceClass)];
    const users = pods.index(claimKeysOf);
    const [claimsByPool, slicesByPool] = [claims.index(poolKeysOf), slices.index(slicePoolKey)];
    const usersOf = (claim: ResourceClaim): string[] => users.get(keyOf(claim)).map(keyOf);
    const usersOfPool = (key: string): string[] => claimsByPool.get(key).flatMap(usersOf);
    const allUsers = (): string[] => claimsByPool.values().flatMap(usersOfPool);
    const deletions = metrics.counter({
      name: 'device_taint_eviction_controller_pod_deletions_total',
      help: 'Pods deleted for the taint of a device.',
    });
    /** The UID of each pod whose toleration is running out. */
    const waiting = new Map<string, string>();

    const devicesOf = (pod: PodView): Allocated[] =>
      (pod.spec.resourceClaims ?? []).flatMap((entry) => {
        const claim = claims.get(claimKeyOf(pod, entry) ?? '');
        const inUse = claim && mayUse(pod, entry, claim) && isReservedFor(claim, pod);
        return inUse ? allocatedTo(claim) : [];
      });
    const cachedSources = ({ events }: Context): TaintSources => ({
      slicesOf: (key) => slicesByPool.get(key),
      rules: rules.list(),
      classes: classes.list(),
      selects(expression, driver, device, rule) {
        try {
          return selects(expression, driver, device);
        } catch (error) {
          const message = `Device ${device.name} is not tainted, as a selector fails on it: ${messageOf(error)}`;
          events.warning(rule, 'CELRuntimeError', message);
          return false;
        }
      },
    });

    return reconcileKeys()
      .named(NAME)
      .watches(
        pods,
        (pod) => pod.spec.resourceClaims && keyOf(pod),
        changed((pod) => pod.spec.resourceClaims && [pod.spec.nodeName, claimKeysOf(pod)]),
      )
      .watches(claims, usersOf)
      .watches(slices, (slice) => usersOfPool(slicePoolKey(slice)))
      .watches(rules, allUsers)
      .watches(classes, allUsers)
      .withKey(async (key, context) => {
        const { client, clock, events, log } = context;
        const pod = pods.get(key);
        const awaitedUid = waiting.get(key);
        waiting.delete(key);
        if (!pod?.spec.nodeName || isDeleting(pod)) return undefined;
        const [devices, sources] = [devicesOf(pod), cachedSources(context)];
        let deadline = deadlineOf(devices, sources);
        if (deadline && deadline.at <= clock.now())
          deadline = deadlineOf(devices, await readLive(sources, devices, client));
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
        deletions.inc();
        return undefined;
      });
  },
});

/** A taint may be gone although the cache still shows it. */
async function readLive(
  cached: TaintSources,
  devices: readonly Allocated[],
  client: Client,
): Promise<TaintSources> {
  const known = [...new Set(devices.map(poolKeyOf))].flatMap(cached.slicesOf);
  const slices = await Promise.all(
    known.map(({ metadata }) => client.get(ResourceSlice, metadata)),
  );
  const rules = await client.list(DeviceTaintRule);
  const namesClass = rules.some(({ spec }) => spec.deviceSelector?.deviceClassName);
  return {
    slicesOf: (key) =>
      slices.flatMap((slice) => (slice && slicePoolKey(slice) === key ? slice : [])),
    rules,
    classes: namesClass ? await client.list(DeviceClass) : [],
    selects: cached.selects,
  };
}
