import { type Outcome, requeueAfter } from '@outtree/controller-framework';

/** Runs the key again at the earliest of these times, if one is finite. */
export function requeueAt(now: number, ...times: number[]): Outcome {
  const next = Math.min(...times);
  return next === Infinity ? undefined : requeueAfter(Math.max(next - now, 0));
}
