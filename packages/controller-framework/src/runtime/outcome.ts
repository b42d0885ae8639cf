import { isRecord } from '../values/json.js';

export interface Requeue {
  readonly afterMs: number;
}

/** A reconcile returns nothing when it is done, or a `requeueAfter`. It throws to back off. */
// eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- lets a reconcile end without `return`
export type Outcome = Requeue | undefined | void;

/** Runs the key again after this long, unless something triggers it first. */
export function requeueAfter(ms: number): Requeue {
  return { afterMs: ms };
}

/** Runs the key again at the earliest of these times, if one is finite. */
export function requeueAt(now: number, ...times: number[]): Outcome {
  // A date past the year 9999 is NaN, which would mean at once, again and again.
  const next = Math.min(...times.filter((time) => !Number.isNaN(time)));
  return next === Infinity ? undefined : requeueAfter(Math.max(next - now, 0));
}

/** What a reconcile returned, as an outcome. Any value but a `requeueAfter` means that it is done. */
export function asOutcome(returned: unknown): Requeue | undefined {
  if (!isRecord(returned) || !('afterMs' in returned)) return undefined;
  const { afterMs } = returned;
  if (typeof afterMs !== 'number' || Number.isNaN(afterMs))
    throw new TypeError(`requeueAfter needs a number of milliseconds, and got ${String(afterMs)}`);
  return { afterMs };
}

interface ReconcileErrorOptions extends ErrorOptions {
  /** Retrying cannot help, so wait until something triggers the key. */
  readonly terminal?: boolean;
  /** Retry after this long, in place of the back-off. */
  readonly retryAfterMs?: number;
}

/** A failure that becomes a Warning event on the object. Name the cause and the remedy. */
export class ReconcileError extends Error {
  override readonly name = 'ReconcileError';
  readonly reason: string;
  readonly terminal: boolean;
  readonly retryAfterMs: number | undefined;

  constructor(reason: string, message: string, options: ReconcileErrorOptions = {}) {
    super(message, options);
    this.reason = reason;
    this.terminal = options.terminal ?? false;
    this.retryAfterMs = Number.isNaN(options.retryAfterMs) ? undefined : options.retryAfterMs;
  }
}
