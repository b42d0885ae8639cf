import { findCondition } from '@outtree/controller-framework';
import type { Taint } from '@outtree/controller-framework/kinds';
import { least } from '../../../numbers.js';
import { firstTolerating, hasKnownOperator } from '../../../pods/tolerations.js';
import type { NodeView } from '../../../views/nodes.js';
import type { PodView } from '../../../views/pods.js';
import { isFailureTaint } from '../lifecycle/marks.js';

/** People write the largest int64 to mean never. */
const FOR_EVER_MS = 2 ** 63 / 1e6;

export interface Countdown {
  /** When the pod's time under each taint began to run, by key. Failure taints share `undefined`. */
  readonly since: ReadonlyMap<string | undefined, number>;
  /** When its first toleration ends, which may be never. */
  readonly endsAt: number;
}

export function evictingTaints(node: NodeView | undefined): Taint[] {
  return node?.spec.taints?.filter(({ effect }) => effect === 'NoExecute') ?? [];
}

/** One moment, on both clocks. */
export interface Now {
  readonly monotonic: number;
  readonly wall: number;
}

/**
 * Each taint has its own clock, so that a new one is tolerated for as long as the pod asks. Its
 * date is read once, so that a step of the wall clock moves no deadline.
 */
export function countDown(
  pod: PodView,
  taints: readonly Taint[],
  earlier: Countdown | undefined,
  now: Now,
): Countdown {
  const since = new Map<string | undefined, number>();
  const ends = taints.map((taint) => {
    // A Node that goes from not ready to unreachable has been failing all along. The date of such a
    // taint is believed only after the Node's hearing.
    const { key, timeAdded }: Partial<Taint> = isFailureTaint(taint) ? {} : taint;
    const ageMs = now.wall - Math.max(timeOf(timeAdded), boundAt(pod));
    const start = earlier?.since.get(key) ?? now.monotonic - Math.max(ageMs || 0, 0);
    since.set(key, start);
    return start + toleratedMs(pod, taint);
  });
  return { since, endsAt: least(ends) };
}

/** When the pod's toleration of its Node's failure ends by the objects' dates, on the wall clock. */
export function datedEnd(pod: PodView, node: NodeView): number {
  const ends = evictingTaints(node)
    .filter(isFailureTaint)
    .map((taint) => Math.max(failedAt(node, taint), boundAt(pod)) + toleratedMs(pod, taint));
  return Math.min(...ends.filter(Number.isFinite));
}

/** NaN if the taint has no date that can be believed. */
function failedAt({ status }: NodeView, taint: Taint): number {
  const addedAt = timeOf(taint.timeAdded);
  const ready = findCondition(status.conditions, 'Ready');
  if (ready?.status === 'Unknown') return addedAt;
  // The kubelet speaks, so the Node may have been well for a time while no manager ran.
  return ready?.status === 'False' ? Math.max(addedAt, timeOf(ready.lastTransitionTime)) : NaN;
}

/** A pod that was created with its Node's name may have no PodScheduled condition. */
function boundAt({ metadata, status }: PodView): number {
  const scheduled = findCondition(status.conditions, 'PodScheduled')?.lastTransitionTime;
  return Math.max(timeOf(metadata.creationTimestamp), timeOf(scheduled) || 0);
}

/** The first matching toleration counts. */
function toleratedMs({ spec }: PodView, taint: Taint): number {
  const toleration = firstTolerating(spec.tolerations, taint);
  if (toleration && !hasKnownOperator(toleration)) return Infinity;
  const ms = toleration ? Math.max(Number(toleration.tolerationSeconds ?? Infinity), 0) * 1000 : 0;
  // Stryker disable next-line EqualityOperator: the limit is no whole number of seconds
  return ms < FOR_EVER_MS ? ms : Infinity;
}

/** NaN if there is no date. */
function timeOf(date: string | undefined): number {
  return Date.parse(String(date));
}
