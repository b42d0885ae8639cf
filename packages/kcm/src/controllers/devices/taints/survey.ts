import {
  ApiError,
  type Cache,
  type Client,
  type Context,
  controllerKey,
  type Index,
  isDeleting,
  keyOf,
  messageOf,
  type Store,
} from '@outtree/controller-framework';
import { Pod } from '@outtree/controller-framework/kinds';
import { DeviceClass, DeviceTaintRule, ResourceClaim, ResourceSlice } from '../../../kinds.js';
import { podsIn, type PodView } from '../../../views/pods.js';
import { claimKeysOf, claimsOf, isForExtendedResources, isReservedFor } from '../pod-claims.js';
import type { Device } from '../shapes.js';
import {
  type Allocated,
  allocatedTo,
  applies,
  poolKeyOf,
  publishedIn,
  slicePoolKey,
  type TaintSources,
  threatens,
} from './deadline.js';
import type { Reach } from './rule-status.js';

export interface Ruling {
  readonly rules: Store<DeviceTaintRule>;
  readonly classes: Store<DeviceClass>;
  readonly standAlone: boolean;
  readonly selects: (expression: string, driver: string, device: Device) => boolean;
}

function extendedUserOf(claim: ResourceClaim): string | undefined {
  return isForExtendedResources(claim) ? controllerKey(claim, Pod) : undefined;
}

/** Reads from the cache which pods use which devices, and what taints those. */
export class DeviceSurvey {
  readonly pods: Store<PodView>;
  readonly claims: Store<ResourceClaim>;
  readonly slices: Store<ResourceSlice>;
  readonly #users: Index<PodView>;
  readonly #extendedClaims: Index<ResourceClaim>;
  readonly #claimsByPool: Index<ResourceClaim>;
  readonly #slicesByPool: Index<ResourceSlice>;

  /** Without a `ruling`, only the taints in ResourceSlices count. */
  constructor(
    cache: Cache,
    private readonly ruling: Ruling | undefined,
  ) {
    this.pods = podsIn(cache);
    this.claims = cache.of(ResourceClaim);
    this.slices = cache.of(ResourceSlice);
    this.#users = this.pods.index(claimKeysOf);
    this.#extendedClaims = this.claims.index(extendedUserOf);
    this.#claimsByPool = this.claims.index((claim) => allocatedTo(claim).map(poolKeyOf));
    this.#slicesByPool = this.slices.index(slicePoolKey);
  }

  hasClaims(pod: PodView): boolean {
    return pod.spec.resourceClaims !== undefined || this.#extendedClaims.count(keyOf(pod)) > 0;
  }

  usersOf(claim: ResourceClaim): string[] {
    return this.#users
      .get(keyOf(claim))
      .map(keyOf)
      .concat(extendedUserOf(claim) ?? []);
  }

  usersOfPool(poolKey: string): string[] {
    return this.#claimsByPool.get(poolKey).flatMap((claim) => this.usersOf(claim));
  }

  allUsers(): string[] {
    return [...new Set(this.#claimsByPool.values().flatMap((key) => this.usersOfPool(key)))];
  }

  /** A pod that is not placed, or is leaving, has none to be evicted from. */
  devicesOf(pod: PodView): Allocated[] {
    if (!pod.spec.nodeName || isDeleting(pod)) return [];
    return [...claimsOf(pod, this.claims), ...this.#extendedClaims.get(keyOf(pod))]
      .filter((claim) => isReservedFor(claim, pod))
      .flatMap(allocatedTo);
  }

  sources({ events }: Context): TaintSources {
    const { ruling } = this;
    return {
      slicesOf: (key) => this.#slicesByPool.get(key),
      rules: ruling?.rules.list() ?? [],
      classes: ruling?.classes.list() ?? [],
      rulesStandAlone: ruling?.standAlone ?? false,
      selects(expression, driver, device, rule) {
        try {
          return ruling?.selects(expression, driver, device) ?? false;
        } catch (error) {
          const message = `Device ${device.name} is not tainted, as a selector fails on it: ${messageOf(error)}`;
          events.warning(rule, 'CELRuntimeError', message);
          return false;
        }
      },
    };
  }

  reachOf(rule: DeviceTaintRule, sources: TaintSources): Omit<Reach, 'evicted'> {
    const published = this.#slicesByPool.values().flatMap((key) => {
      const slices = sources.slicesOf(key);
      const { driver = '', pool } = slices[0]?.spec ?? {};
      return publishedIn(slices).filter((device) =>
        applies(rule, { driver, pool: pool?.name ?? '', device: device.name }, device, sources),
      );
    });
    const allocated = this.claims
      .list()
      .flatMap(allocatedTo)
      .filter((each) => applies(rule, each, undefined, sources));
    const pending = this.allUsers()
      .flatMap((key) => this.pods.get(key) ?? [])
      .filter((pod) => threatens(rule, this.devicesOf(pod), sources))
      .map(({ metadata }) => metadata.namespace);
    return { publishedDevices: published.length, allocatedDevices: allocated.length, pending };
  }
}

/** A rule whose API has been turned off taints nothing, and must not hold up other evictions. */
function listRules(client: Client): Promise<DeviceTaintRule[]> {
  return client.list(DeviceTaintRule).catch((error: unknown) => {
    if (error instanceof ApiError && error.code === 404) return [];
    throw error;
  });
}

/** A taint may be gone although the cache still shows it. */
export async function readLive(
  cached: TaintSources,
  devices: readonly Allocated[],
  client: Client,
): Promise<TaintSources> {
  const known = [...new Set(devices.map(poolKeyOf))].flatMap(cached.slicesOf);
  const slices = await Promise.all(
    known.map(({ metadata }) => client.get(ResourceSlice, metadata)),
  );
  // Where rules are off they may be neither served nor in the controller's role.
  const rules = cached.rules.length > 0 ? await listRules(client) : [];
  const namesClass = rules.some(({ spec }) => spec.deviceSelector?.deviceClassName);
  return {
    ...cached,
    slicesOf: (key) =>
      slices.flatMap((slice) => (slice && slicePoolKey(slice) === key ? slice : [])),
    rules,
    classes: namesClass ? await client.list(DeviceClass) : [],
  };
}
