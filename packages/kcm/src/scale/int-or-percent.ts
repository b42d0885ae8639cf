import { MAX_INT32 } from '../numbers.js';

/** Resolves a number, or a percentage such as `25%` of the total. */
export function resolveCount(
  value: number | string | undefined,
  total: number,
  round: (exact: number) => number,
): number {
  if (typeof value !== 'string') return value ?? 0;
  // A surge may have hundreds of digits, and infinitely many percent of nothing is NaN.
  return round((Math.min(Number.parseInt(value), MAX_INT32) * total) / 100);
}
