import type { Clock } from '../support/clock.js';
import type { Pauses } from '../support/pauses.js';

/** A pause is noticed within this time of its end, so a younger watch began after it. */
const WAKING_MS = 1000;

/** Finds the pauses of this process during which no watch was open to show an outage. */
export class UnwatchedPauses {
  #checkedAt: number;
  /** Infinity while no watch request is open. */
  #watchingSince = Infinity;
  #hasFoundOne = false;

  constructor(
    private readonly pauses: Pauses,
    private readonly clock: Clock,
  ) {
    this.#checkedAt = clock.monotonic();
  }

  /** Counts the watch as open until `request` ends. */
  during<T>(request: () => Promise<T>): Promise<T> {
    this.#watchingSince = this.clock.monotonic();
    return request().finally(() => (this.#watchingSince = Infinity));
  }

  /** Called each second. True only once until the server is heard, or stalls could starve a list. */
  check(): boolean {
    this.pauses.noteRunning();
    const wasPaused = this.pauses.anySince(this.#checkedAt);
    this.#checkedAt = this.clock.monotonic();
    const wasWatching = this.#checkedAt - this.#watchingSince > WAKING_MS;
    if (!wasPaused || wasWatching || this.#hasFoundOne) return false;
    return (this.#hasFoundOne = true);
  }

  noteHeard(): void {
    this.#hasFoundOne = false;
  }
}
