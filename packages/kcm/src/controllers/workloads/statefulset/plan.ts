import { isDeleting } from '@outtree/controller-framework';
import type { StatefulSet } from '@outtree/controller-framework/kinds';
import { resolveCount } from '../../../scale/int-or-percent.js';
import { isPodFinished, type PodView } from '../../../views/pods.js';
import { isAvailable } from '../availability.js';
import { isWanted, ordinalOf, ordinalsOf, revisionOf } from './identity.js';

const MAX_CREATES_PER_PASS = 500;

export interface Snapshot {
  readonly set: StatefulSet;
  readonly pods: readonly PodView[];
  /** The names of the revisions that the set comes from and goes to. */
  readonly current: string;
  readonly update: string;
  readonly now: number;
  readonly honoursMaxUnavailable?: boolean;
  /** Whether the update becomes the current revision under `OnDelete` too. */
  readonly completesOnDelete?: boolean;
}

export interface Plan {
  /** Pods whose labels and claim owners are to be put right, before anything else. */
  readonly tend: readonly PodView[];
  /** Pods that may be waiting for a missing claim. */
  readonly pending: readonly PodView[];
  readonly create: readonly number[];
  /** Finished pods, deleted to make room for their successors. */
  readonly replace: readonly PodView[];
  readonly remove: readonly PodView[];
  /** The pod that everything else waits for. */
  readonly blocker?: PodView;
}

const NOTHING: Plan = { tend: [], pending: [], create: [], replace: [], remove: [] };

export function planPods(snapshot: Snapshot): Plan {
  const { set, pods } = snapshot;
  if (isDeleting(set)) return NOTHING;
  const ascending = pods.toSorted((a, b) => ordinalOf(a) - ordinalOf(b));
  const old = awaitingRecreation(snapshot);
  if (old.length > 0) return { ...NOTHING, remove: old.filter((pod) => !isDeleting(pod)) };
  const members = ascending.filter((pod) => isWanted(set, ordinalOf(pod)));
  const surplus = ascending.filter((pod) => !isWanted(set, ordinalOf(pod)));
  return isParallel(set)
    ? inParallel(snapshot, members, surplus)
    : inOrder(snapshot, members, surplus);
}

/** Under `Recreate`, the pods that must be gone before any other is made. */
export function awaitingRecreation({ set, pods, update }: Snapshot): PodView[] {
  return strategyOf(set) === 'Recreate' ? pods.filter((pod) => revisionOf(pod) !== update) : [];
}

function inParallel(snapshot: Snapshot, members: PodView[], surplus: PodView[]): Plan {
  const { start, end } = ordinalsOf(snapshot.set);
  const taken = new Set(members.map(ordinalOf));
  const create: number[] = [];
  for (let ordinal = start; ordinal < end && create.length < MAX_CREATES_PER_PASS; ordinal++)
    if (!taken.has(ordinal)) create.push(ordinal);
  const outdated = toUpdate(snapshot, members);
  return {
    tend: [...members.filter((pod) => !isPodFinished(pod)), ...surplus],
    pending: members.filter(isPending),
    create,
    replace: members.filter((pod) => needsReplacing(pod) && !outdated.includes(pod)),
    remove: [...surplus.filter((pod) => !isDeleting(pod)).reverse(), ...outdated],
  };
}

/** One step at a time: fill the lowest gap, then drop the highest surplus pod, then update. */
function inOrder(snapshot: Snapshot, members: PodView[], surplus: PodView[]): Plan {
  const { start, end } = ordinalsOf(snapshot.set);
  const broken = members.findIndex(
    (pod, index) => ordinalOf(pod) !== start + index || !isHealthy(snapshot, pod),
  );
  const tend = broken < 0 ? members : members.slice(0, broken);
  const next = start + tend.length;
  if (next < end) {
    const blocker = members[tend.length];
    if (!blocker || ordinalOf(blocker) !== next) return { ...NOTHING, tend, create: [next] };
    const [pending, replace] = [[blocker].filter(isPending), [blocker].filter(needsReplacing)];
    return { ...NOTHING, tend, pending, replace, blocker };
  }
  const last = surplus.at(-1);
  if (!last) return { ...NOTHING, tend, remove: toUpdate(snapshot, members) };
  // An unhealthy pod may go only if it is the sole one.
  const firstUnhealthy = surplus.find((pod) => !isHealthy(snapshot, pod));
  const mayGo = !isDeleting(last) && (isHealthy(snapshot, last) || last === firstUnhealthy);
  return { ...NOTHING, tend: [...tend, ...surplus], remove: mayGo ? [last] : [] };
}

/** The outdated pods that a rolling update may delete now, from the highest ordinal down. */
function toUpdate(snapshot: Snapshot, members: readonly PodView[]): PodView[] {
  const { set, update } = snapshot;
  const { start, end } = ordinalsOf(set);
  const isDue = (pod: PodView): boolean => revisionOf(pod) !== update && !isDeleting(pod);
  const descending = members.filter((pod) => isInRollout(set, ordinalOf(pod))).reverse();
  if (snapshot.honoursMaxUnavailable) {
    const unavailable = end - start - members.filter((pod) => isHealthy(snapshot, pod)).length;
    const due = descending.filter(isDue);
    // Replacing a pod that is down costs nothing, and may be the only way to mend it.
    return [
      ...due.filter((pod) => !isHealthy(snapshot, pod)),
      ...due
        .filter((pod) => isHealthy(snapshot, pod))
        .slice(0, Math.max(maxUnavailableOf(set) - unavailable, 0)),
    ];
  }
  for (const [index, pod] of descending.entries()) {
    if (ordinalOf(pod) !== end - 1 - index) break;
    if (isDue(pod)) return [pod];
    if (!isHealthy(snapshot, pod)) break;
  }
  return [];
}

export function strategyOf({ spec }: StatefulSet): string {
  return spec.updateStrategy?.type ?? 'RollingUpdate';
}

export function maxUnavailableOf({ spec }: StatefulSet): number {
  const { maxUnavailable } = spec.updateStrategy?.rollingUpdate ?? {};
  return Math.max(resolveCount(maxUnavailable, spec.replicas ?? 1, Math.floor), 1);
}

export function isInRollout(set: StatefulSet, ordinal: number): boolean {
  const { partition = 0 } = set.spec.updateStrategy?.rollingUpdate ?? {};
  return strategyOf(set) === 'RollingUpdate' && ordinal >= ordinalsOf(set).start + partition;
}

/** Whether a new pod of this ordinal gets the current revision, not the update. */
export function staysCurrent({ set, honoursMaxUnavailable }: Snapshot, ordinal: number): boolean {
  if (strategyOf(set) !== 'RollingUpdate') return false;
  const { rollingUpdate } = set.spec.updateStrategy ?? {};
  // Where old pods that are down go at once, making another old one would never end.
  const goesByCount = !rollingUpdate && !(honoursMaxUnavailable && isParallel(set));
  const held = goesByCount ? set.status.currentReplicas : rollingUpdate?.partition;
  return ordinal < ordinalsOf(set).start + (held ?? 0);
}

function isParallel({ spec }: StatefulSet): boolean {
  return spec.podManagementPolicy === 'Parallel';
}

function isHealthy({ set, now }: Snapshot, pod: PodView): boolean {
  return (
    pod.status.phase === 'Running' &&
    !isDeleting(pod) &&
    isAvailable(pod, set.spec.minReadySeconds, now)
  );
}

function isPending({ status }: PodView): boolean {
  return status.phase === 'Pending';
}

function needsReplacing(pod: PodView): boolean {
  return isPodFinished(pod) && !isDeleting(pod);
}
