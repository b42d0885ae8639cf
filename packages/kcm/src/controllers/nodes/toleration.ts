import type { Taint } from '@outtree/controller-framework/kinds';
import { tolerates } from '../../common/tolerations.js';
import type { PodView } from '../../views/pods.js';
import { isFailureTaint } from './lifecycle/marks.js';

/** People write the largest int64 to mean never. */
const FOR_EVER_MS = 2 ** 63 / 1e6;

export interface Countdown {
  /** When the pod's time under each taint began to run. */
  readonly since: ReadonlyMap<string, number>;
  /** When its first toleration ends, which may be never. */
  readonly endsAt: number;
}

/** Each taint has its own clock, so that a new one is tolerated for as long as the pod asks. */
export function countDown(
  pod: PodView,
  taints: readonly Taint[],
  earlier: Countdown | undefined,
  now: number,
): Countdown {
  const since = new Map<string, number>();
  const ends = taints.map((taint) => {
    // A Node that goes from not ready to unreachable has been failing all along.
    const clock = isFailureTaint(taint) ? '' : taint.key;
    const start = earlier?.since.get(clock) ?? now;
    since.set(clock, start);
    return start + toleratedMs(pod, taint);
  });
  return { since, endsAt: Math.min(...ends) };
}

/** The first matching toleration counts. */
function toleratedMs({ spec }: PodView, taint: Taint): number {
  const toleration = spec.tolerations?.find((each) => tolerates(each, taint));
  const ms = toleration ? Math.max(Number(toleration.tolerationSeconds ?? Infinity), 0) * 1000 : 0;
  return ms < FOR_EVER_MS ? ms : Infinity;
}
