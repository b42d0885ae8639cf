import { type Backoff, backoffDelay } from '@outtree/controller-framework';

interface Streak {
  readonly failures: number;
  readonly at: number;
}

/** Spaces out the replacements of a pod that fails again and again in one place. */
export class FailureBackoff {
  /** In the order of their last failure. */
  readonly #streaks = new Map<string, Streak>();

  constructor(private readonly backoff: Backoff) {}

  /** When the failed pod in this place may be deleted. */
  dueAt(place: string): number {
    const streak = this.#streaks.get(place);
    return streak ? streak.at + backoffDelay(this.backoff, streak.failures) : -Infinity;
  }

  record(place: string, now: number): void {
    for (const [key, { at }] of this.#streaks) {
      if (now - at <= 2 * this.backoff.maxMs) break;
      this.#streaks.delete(key);
    }
    const failures = (this.#streaks.get(place)?.failures ?? 0) + 1;
    this.#streaks.delete(place);
    this.#streaks.set(place, { failures, at: now });
  }
}
