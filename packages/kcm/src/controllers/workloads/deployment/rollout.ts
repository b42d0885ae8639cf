import { isDeleting } from '@outtree/controller-framework';
import type { ReplicaSet } from '@outtree/controller-framework/kinds';
import { olderFirst } from '../family.js';
import { sumOf } from '../../../numbers.js';
import { lowestRevisionFirst } from './annotations.js';
import { availableIn, isRecreate, limitsOf, sizeOf } from './limits.js';
import { rollbackRequest } from './rollback.js';
import {
  emptied,
  type Family,
  isInUse,
  rescale,
  resized,
  setsOf,
  type Sizes,
  wasRescaled,
} from './scaling.js';
import { isComplete } from './status.js';

/** What one pass does to a Deployment's ReplicaSets. */
export interface Step {
  /** Only `rolling` counts toward the progress deadline. */
  readonly mode: 'holding' | 'rescaling' | 'rolling' | 'rolling-back';
  readonly sizes?: Sizes;
  /** Create the current ReplicaSet, with this size. */
  readonly create?: number;
  readonly prune?: readonly ReplicaSet[];
}

export function nextStep(family: Family, hasLivePods: (set: ReplicaSet) => boolean): Step {
  const { deployment, current } = family;
  if (isDeleting(deployment)) return { mode: 'holding' };
  const rollsBack = rollbackRequest(deployment) !== undefined;
  if (deployment.spec.paused) {
    const sizes = rescale(family);
    const prune = rollsBack ? [] : beyondHistory(family).filter((set) => !sizes.has(set));
    return { mode: 'holding', sizes, prune };
  }
  // The template that is left behind gets its revision too.
  if (rollsBack) return current ? { mode: 'rolling-back' } : { mode: 'holding', create: 0 };
  if (wasRescaled(family)) return { mode: 'rescaling', sizes: rescale(family) };

  const step = isRecreate(deployment) ? recreate(family, hasLivePods) : roll(family);
  const isDone = step.sizes?.size === 0 && isComplete(deployment, deployment.status);
  return { mode: 'rolling', ...step, prune: isDone ? beyondHistory(family) : [] };
}

type Move = Pick<Step, 'sizes' | 'create'>;

function recreate(
  { deployment, current, old }: Family,
  hasLivePods: (set: ReplicaSet) => boolean,
): Move {
  if (old.some(isInUse)) return { sizes: emptied(old) };
  if (old.some((set) => !isDrained(set) || hasLivePods(set))) return {};
  const { replicas } = limitsOf(deployment);
  return current ? { sizes: resized(current, replicas) } : { create: replicas };
}

function roll(family: Family): Move {
  const { deployment, current } = family;
  const { replicas, maxTotal } = limitsOf(deployment);
  const room = Math.max(maxTotal - sumOf(setsOf(family), sizeOf), 0);
  if (!current) return { create: Math.min(room, replicas) };
  const grown = resized(current, Math.min(sizeOf(current) + room, replicas));
  return { sizes: grown.size > 0 ? grown : shrinkOld(family, current) };
}

/** Takes first the old pods that serve nobody, and then as many others as can be spared. */
function shrinkOld({ deployment, old }: Family, current: ReplicaSet): Sizes {
  const { minAvailable } = limitsOf(deployment);
  const sets = old.filter(isInUse).sort(olderFirst);
  // Such a status is from before the last scale-down, and counts pods that are about to go.
  if ([current, ...sets].some((set) => availableIn(set) > sizeOf(set))) return new Map();

  let unavailableToTake = sumOf(sets, sizeOf) + availableIn(current) - minAvailable;
  let availableToTake = sumOf([current, ...sets], availableIn) - minAvailable;
  const sizes = new Map<ReplicaSet, number>();
  for (const set of sets) {
    const unavailable = clamp(unavailableToTake, sizeOf(set) - availableIn(set));
    const available = clamp(availableToTake, sizeOf(set) - unavailable);
    unavailableToTake -= unavailable;
    availableToTake -= available;
    if (unavailable + available > 0) sizes.set(set, sizeOf(set) - unavailable - available);
  }
  return sizes;
}

function clamp(count: number, max: number): number {
  return Math.max(Math.min(count, max), 0);
}

function isDrained(set: ReplicaSet): boolean {
  const { replicas, observedGeneration = 0 } = set.status;
  return !isInUse(set) && replicas === 0 && observedGeneration >= (set.metadata.generation ?? 0);
}

function beyondHistory({ deployment, old }: Family): ReplicaSet[] {
  const kept = old.filter((set) => !isDeleting(set));
  const excess = kept.length - (deployment.spec.revisionHistoryLimit ?? Infinity);
  return kept.sort(lowestRevisionFirst).slice(0, Math.max(excess, 0)).filter(isDrained);
}
