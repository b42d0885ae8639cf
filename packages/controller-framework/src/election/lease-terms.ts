import type { Lease } from '../kinds/cluster.js';
import { microTimestamp } from '../values/time.js';

type Terms = Pick<Lease, 'spec'>;

/** It counts from when we saw the Lease change, since its own times are by the holder's clock. */
export function expiryOf(lease: Terms | undefined, changeSeenAt: number): number {
  return changeSeenAt + (lease?.spec.leaseDurationSeconds ?? 0) * 1000;
}

export function isFreeFor(
  identity: string,
  lease: Terms | undefined,
  changeSeenAt: number,
  now: number,
): boolean {
  const holder = lease?.spec.holderIdentity;
  return !holder || holder === identity || now >= expiryOf(lease, changeSeenAt);
}

/** The spec that creates, takes over or renews the Lease. */
export function claimedSpec(
  identity: string,
  current: Terms | undefined,
  leaseMs: number,
  now: number,
): Lease['spec'] {
  const time = microTimestamp(now);
  const takesOver = current?.spec.holderIdentity !== identity;
  return {
    ...current?.spec,
    holderIdentity: identity,
    leaseDurationSeconds: Math.ceil(leaseMs / 1000),
    renewTime: time,
    ...(takesOver && {
      acquireTime: time,
      leaseTransitions: current ? (current.spec.leaseTransitions ?? 0) + 1 : 0,
    }),
  };
}
