import type { Clock } from '../support/clock.js';

export interface Rate {
  /** Zero or less means no limit. */
  readonly perSecond: number;
  readonly burst: number;
}

/** A token bucket that serves callers in the order in which they came. */
export class RateLimiter {
  readonly #rate: Rate;
  readonly #clock: Clock;
  #tokens: number;
  #countedAt: number;

  constructor(rate: Rate, clock: Clock) {
    this.#rate = rate;
    this.#clock = clock;
    this.#tokens = rate.burst;
    this.#countedAt = clock.monotonic();
  }

  /** Waits for a token, and resolves to the milliseconds waited. */
  async take(signal: AbortSignal): Promise<number> {
    if (this.tryTake()) return 0;
    const delayMs = ((1 - this.#tokens--) / this.#rate.perSecond) * 1000;
    await this.#clock.sleep(delayMs, signal);
    return delayMs;
  }

  /** Takes a token only if one is free now. */
  tryTake(): boolean {
    const { perSecond, burst } = this.#rate;
    if (perSecond <= 0) return true;
    const now = this.#clock.monotonic();
    this.#tokens = Math.min(burst, this.#tokens + ((now - this.#countedAt) / 1000) * perSecond);
    this.#countedAt = now;
    if (this.#tokens < 1) return false;
    this.#tokens--;
    return true;
  }
}
