/** A delay that doubles with each failure. */
export interface Backoff {
  readonly initialMs: number;
  readonly maxMs: number;
}

/** The delay after the given number of failures in a row, counted from 1. It has no jitter. */
export function backoffDelay({ initialMs, maxMs }: Backoff, failures: number): number {
  return Math.min(initialMs * 2 ** (failures - 1), maxMs);
}

/** Lengthens a delay by up to `fraction` of itself, so that peers do not act in step. */
export function jitter(ms: number, fraction: number): number {
  return ms * (1 + Math.random() * fraction);
}
