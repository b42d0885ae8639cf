import type { Clock } from '../support/clock.js';
import { messageOf } from '../support/errors.js';
import { withTimeout } from '../support/signals.js';
import { getOrCreate } from '../values/maps.js';

const NAMED_SUBJECTS = 8;
const REFUSAL = /User ".*?" cannot (get|list|watch) resource/;

/** Whether the API server refused a read to this command's own identity. */
export function isRefusedRead(message: string): boolean {
  return REFUSAL.test(message);
}

/** Bounds each piece of work in time, and notes what could not be found out. */
export class Gaps {
  /** What is missing, by the cause. */
  readonly #subjects = new Map<string, Set<string>>();

  constructor(
    readonly clock: Clock,
    readonly timeoutMs: number,
    readonly signal: AbortSignal,
  ) {}

  get all(): string[] {
    return [...this.#subjects].map(([cause, subjects]) => {
      const more = subjects.size - NAMED_SUBJECTS;
      const names = [...subjects].sort().slice(0, NAMED_SUBJECTS).join(', ');
      return `${names}${more > 0 ? ` and ${more} more` : ''}: ${cause}`;
    });
  }

  note(subject: string, cause: string): void {
    const refused = /cannot (?:get|list|watch) resource "(.*?)" in API group "(.*?)"/.exec(cause);
    const [what, why] = refused
      ? [refused.slice(1).filter(Boolean).join('.'), 'this identity may not read them']
      : [subject, cause];
    getOrCreate(this.#subjects, why, () => new Set()).add(what);
  }

  /** Rejects at the timeout even if the work does not heed its signal. */
  inTime<T>(work: (signal: AbortSignal) => T | Promise<T>): Promise<T> {
    return withTimeout(
      this.clock,
      this.timeoutMs,
      this.signal,
      (signal) =>
        new Promise<T>((resolve, reject) => {
          signal.addEventListener('abort', () => reject(signal.reason as Error));
          Promise.resolve(signal).then(work).then(resolve, reject);
        }),
    );
  }

  /** Resolves to `undefined` if the work fails or takes too long. */
  attempt<T>(
    subject: string,
    work: (signal: AbortSignal) => T | Promise<T>,
  ): Promise<T | undefined> {
    return this.inTime(work).catch((error: unknown) => {
      this.signal.throwIfAborted();
      this.note(subject, messageOf(error));
      return undefined;
    });
  }
}
