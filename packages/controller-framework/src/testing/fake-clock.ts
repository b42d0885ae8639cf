import { type Cancel, Clock, systemClock } from '../support/clock.js';

interface Timer {
  readonly at: number;
  readonly callback: () => void;
  disarm?: Cancel;
}

/**
 * A clock that `advance` moves. Given a start time it otherwise stands still. Without one it also
 * runs, which suits a test against a real API server: retries work, and long waits can be skipped.
 */
export class FakeClock extends Clock {
  readonly #start: number | undefined;
  readonly #timers = new Set<Timer>();
  #skippedMs = 0;

  constructor(start?: number | string) {
    super();
    this.#start = start === undefined ? undefined : new Date(start).getTime();
  }

  now(): number {
    return (this.#start ?? systemClock.now()) + this.#skippedMs;
  }

  monotonic(): number {
    return (this.#start === undefined ? systemClock.monotonic() : 0) + this.#skippedMs;
  }

  after(ms: number, callback: () => void): Cancel {
    const timer: Timer = { at: this.monotonic() + Math.max(ms, 0), callback };
    this.#timers.add(timer);
    this.#arm(timer);
    return () => this.#remove(timer);
  }

  /** Jumps ahead, and calls back in order each timer that is then due. */
  advance(ms: number): void {
    this.#skippedMs += ms;
    for (const timer of [...this.#timers].sort((a, b) => a.at - b.at)) {
      if (timer.at <= this.monotonic()) this.#fire(timer);
      else if (this.#timers.has(timer)) this.#arm(timer);
    }
  }

  #arm(timer: Timer): void {
    if (this.#start !== undefined) return;
    timer.disarm?.();
    timer.disarm = systemClock.after(timer.at - this.monotonic(), () => this.#fire(timer));
  }

  #fire(timer: Timer): void {
    if (this.#remove(timer)) timer.callback();
  }

  #remove(timer: Timer): boolean {
    timer.disarm?.();
    return this.#timers.delete(timer);
  }
}
