import type { Clock } from './clock.js';

/** No restore of etcd is over in less time. */
const PAUSE_MS = 3000;

/** Notices that this process did not run for a while, because it was stopped or stalled. */
export class Pauses {
  #ranAt: number;
  #resumedAt = -Infinity;

  constructor(private readonly clock: Clock) {
    this.#ranAt = clock.monotonic();
  }

  /** Called each second. */
  noteRunning(): void {
    const now = this.clock.monotonic();
    if (this.anySince(now)) this.#resumedAt = now;
    this.#ranAt = now;
  }

  /** On waking, a socket can be heard before the timer is. */
  anySince(time: number): boolean {
    return this.#resumedAt >= time || this.clock.monotonic() - this.#ranAt > PAUSE_MS;
  }
}
