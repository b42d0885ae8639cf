import type { Clock } from './clock.js';

/** Long enough for an API server to restart. */
const PATIENCE_MS = 30_000;

/** A run of failures, from the first of them until the next success. */
export class Trouble {
  readonly #clock: Clock;
  #run: { readonly since: number; readonly cause: string } | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** That of the latest failure. */
  get cause(): string | undefined {
    return this.#run?.cause;
  }

  get lastedMs(): number {
    return this.#run ? this.#clock.monotonic() - this.#run.since : 0;
  }

  /** The cause, once the run is too long to be a passing one. */
  get lasting(): string | undefined {
    return this.lastedMs > PATIENCE_MS ? this.cause : undefined;
  }

  note(cause: string): void {
    this.#run = { since: this.#run?.since ?? this.#clock.monotonic(), cause };
  }

  end(): void {
    this.#run = undefined;
  }
}
