import { type Outcome, requeueAfter } from '@outtree/controller-framework';

/** Runs the key again at the earliest of these times, if one is finite. */
export function requeueAt(now: number, ...times: number[]): Outcome {
  // A date past the year 9999 is NaN, which would mean at once, again and again.
  const next = Math.min(...times.filter((time) => !Number.isNaN(time)));
  return next === Infinity ? undefined : requeueAfter(Math.max(next - now, 0));
}
