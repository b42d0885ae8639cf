import type { Deployment, ReplicaSet } from '@outtree/controller-framework/kinds';
import { olderFirst } from '../family.js';
import { sumOf } from '../../../numbers.js';
import { DESIRED_REPLICAS, MAX_REPLICAS, replicasIn } from './annotations.js';
import { availableIn, isRecreate, limitsOf, sizeOf } from './limits.js';

/** A Deployment with its ReplicaSets. */
export interface Family<R extends ReplicaSet = ReplicaSet> {
  readonly deployment: Deployment;
  readonly current: R | undefined;
  readonly old: readonly R[];
}

/** The ReplicaSets to write, each with its size. */
export type Sizes = ReadonlyMap<ReplicaSet, number>;

export function setsOf<R extends ReplicaSet>({ current, old }: Family<R>): readonly R[] {
  return current ? [current, ...old] : old;
}

export function isInUse(set: ReplicaSet): boolean {
  return sizeOf(set) > 0;
}

export function resized(set: ReplicaSet, size: number): Sizes {
  return new Map(size === sizeOf(set) ? [] : [[set, size]]);
}

export function emptied(sets: readonly ReplicaSet[]): Sizes {
  return new Map(sets.filter(isInUse).map((set) => [set, 0]));
}

/** Whether `spec.replicas` has changed since the ReplicaSets were sized. */
export function wasRescaled(family: Family): boolean {
  const { replicas } = limitsOf(family.deployment);
  return setsOf(family).some(
    (set) => isInUse(set) && (replicasIn(set, DESIRED_REPLICAS) ?? replicas) !== replicas,
  );
}

/** Follows `spec.replicas` without taking a rollout any further. */
export function rescale(family: Family): Sizes {
  const { deployment, current, old } = family;
  const { replicas } = limitsOf(deployment);
  const inUse = setsOf(family).filter(isInUse);
  if (inUse.length <= 1) {
    const only = inUse[0] ?? current ?? old.toSorted(olderFirst).at(-1);
    return only ? resized(only, replicas) : new Map();
  }
  const isFull = (set: ReplicaSet): boolean =>
    [sizeOf(set), availableIn(set), replicasIn(set, DESIRED_REPLICAS)].every((n) => n === replicas);
  if (current && isFull(current)) return emptied(old);
  return isRecreate(deployment) ? new Map() : inProportion(deployment, inUse);
}

/** Each set keeps its share. The largest goes first, and takes what rounding leaves over. */
function inProportion(deployment: Deployment, sets: readonly ReplicaSet[]): Sizes {
  const { replicas, maxTotal } = limitsOf(deployment);
  const total = replicas === 0 ? 0 : maxTotal;
  let remaining = total - sumOf(sets, sizeOf);
  const grows = remaining > 0;
  const largestFirst = sets.toSorted(
    (a, b) => sizeOf(b) - sizeOf(a) || (grows ? olderFirst(b, a) : olderFirst(a, b)),
  );
  const shares = largestFirst.map((set) => {
    const formerTotal = [replicasIn(set, MAX_REPLICAS), deployment.status.replicas].find(Boolean);
    const fair = total === 0 ? 0 : Math.round((sizeOf(set) * total) / (formerTotal ?? total));
    const change =
      remaining === 0 ? 0 : (grows ? Math.min : Math.max)(fair - sizeOf(set), remaining);
    remaining -= change;
    return { set, size: sizeOf(set) + change };
  });
  return new Map(
    shares.map(({ set, size }, rank) => [set, Math.max(rank === 0 ? size + remaining : size, 0)]),
  );
}
