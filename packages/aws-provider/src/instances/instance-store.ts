import { Batcher, type Read, sharedRead } from '../clients/batcher.js';
import type { Cloud } from '../cloud.js';
import { LEGACY_CLUSTER_TAG } from '../tags.js';
import { describeInstances, type Instance } from './instance.js';

const KEYS = {
  'instance-id': (instance: Instance) => instance.id,
  'private-dns-name': (instance: Instance) => instance.privateDnsName,
  'private-ip-address': (instance: Instance) => instance.privateIp,
};

export type InstanceKey = keyof typeof KEYS;

/** The oldest answer that any caller accepts. */
export const MAX_AGE_MS = 10 * 60_000;

/** This many lookups of different instances, this close together, are a walk over all Nodes. */
const WALK = { lookups: 10, withinMs: 10_000 };
const MIN_SCAN_GAP_MS = 5000;

interface Entry {
  readonly instances: readonly Instance[];
  readonly readAt: number;
}

/** Batches and caches DescribeInstances. That an instance is absent is never cached. */
export class InstanceStore {
  readonly #entries: Readonly<Record<InstanceKey, Map<string, Entry>>> = {
    'instance-id': new Map(),
    'private-dns-name': new Map(),
    'private-ip-address': new Map(),
  };
  readonly #batchers = new Map<InstanceKey, Batcher<string, Instance[]>>();
  readonly #recentLookups = new Map<string, number>();
  readonly #scan: Read<void>;
  #scannedAt = -Infinity;
  #sweptAt = -Infinity;

  constructor(private readonly cloud: Cloud) {
    this.#scan = sharedRead(cloud.clock, async (signal) => {
      if (cloud.clock.monotonic() - this.#scannedAt < MIN_SCAN_GAP_MS) return;
      const where = { 'tag-key': [cloud.cluster.key, LEGACY_CLUSTER_TAG] };
      const found = await describeInstances(cloud.clients.ec2, where, signal);
      this.#scannedAt = cloud.clock.monotonic();
      for (const key of Object.keys(KEYS) as InstanceKey[]) this.#remember(key, found);
    });
  }

  /** An age of 0 always asks EC2. */
  async find(
    key: InstanceKey,
    value: string,
    maxAgeMs: number,
    signal: AbortSignal,
  ): Promise<readonly Instance[]> {
    signal.throwIfAborted();
    const cached = this.#cached(key, value, maxAgeMs);
    if (cached) return cached;
    const batch = await this.#batcher(key).join(value, signal);
    return batch.filter((instance) => KEYS[key](instance) === value);
  }

  /** For callers that ask for one Node after another: a long run of them is served by one scan. */
  async findOneOfMany(
    key: InstanceKey,
    value: string,
    maxAgeMs: number,
    signal: AbortSignal,
  ): Promise<readonly Instance[]> {
    const walking = maxAgeMs > 0 && this.#noteLookup(value);
    if (walking && !this.#cached(key, value, maxAgeMs)) await this.#scan(signal);
    return this.find(key, value, maxAgeMs, signal);
  }

  async byId(id: string, maxAgeMs: number, signal: AbortSignal): Promise<Instance | undefined> {
    return (await this.find('instance-id', id, maxAgeMs, signal))[0];
  }

  /** Those of the instances that exist. It costs far less than `byId` for each. */
  async byIds(
    ids: readonly string[],
    maxAgeMsOf: (id: string) => number,
    signal: AbortSignal,
  ): Promise<Map<string, Instance>> {
    const found = new Map<string, Instance>();
    const missing = new Set<string>();
    for (const id of ids) {
      const instance = this.#cached('instance-id', id, maxAgeMsOf(id))?.[0];
      if (instance) found.set(id, instance);
      else missing.add(id);
    }
    for (const batch of await this.#batcher('instance-id').joinAll([...missing], signal))
      for (const instance of batch) if (missing.has(instance.id)) found.set(instance.id, instance);
    return found;
  }

  #noteLookup(value: string): boolean {
    const now = this.cloud.clock.monotonic();
    this.#recentLookups.delete(value);
    this.#recentLookups.set(value, now);
    for (const [oldest, at] of this.#recentLookups) {
      if (this.#recentLookups.size <= WALK.lookups && now - at < WALK.withinMs) break;
      this.#recentLookups.delete(oldest);
    }
    return this.#recentLookups.size === WALK.lookups;
  }

  #cached(key: InstanceKey, value: string, maxAgeMs: number): readonly Instance[] | undefined {
    const entry = this.#entries[key].get(value);
    if (!entry || maxAgeMs === 0 || this.cloud.clock.monotonic() - entry.readAt >= maxAgeMs) return;
    // An instance that is still starting has yet to get its addresses.
    return entry.instances.some(({ state }) => state === 'pending') ? undefined : entry.instances;
  }

  #batcher(key: InstanceKey): Batcher<string, Instance[]> {
    const batcher =
      this.#batchers.get(key) ??
      new Batcher<string, Instance[]>(this.cloud.clock, async (values, signal) => {
        const found = await describeInstances(this.cloud.clients.ec2, { [key]: values }, signal);
        for (const value of values) this.#entries[key].delete(value);
        for (const known of new Set([key, 'instance-id'] as const)) this.#remember(known, found);
        return found;
      });
    this.#batchers.set(key, batcher);
    return batcher;
  }

  #remember(key: InstanceKey, found: readonly Instance[]): void {
    const readAt = this.cloud.clock.monotonic();
    const groups = new Map<string, Instance[]>();
    for (const instance of found) {
      const value = KEYS[key](instance);
      if (value) groups.set(value, [...(groups.get(value) ?? []), instance]);
    }
    for (const [value, instances] of groups) {
      this.#entries[key].set(value, { instances, readAt });
    }
    if (readAt - this.#sweptAt < MAX_AGE_MS) return;
    this.#sweptAt = readAt;
    for (const entries of Object.values(this.#entries)) {
      for (const [value, entry] of entries)
        if (readAt - entry.readAt >= MAX_AGE_MS) entries.delete(value);
    }
  }
}
