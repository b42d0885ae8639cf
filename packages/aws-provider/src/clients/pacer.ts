import type { ProviderClock } from '@outtree/cloud-provider-api';
import { Turns } from './turns.js';

const FIRST_GAP_MS = 50;
const MAX_GAP_MS = 5000;
const RECOVERY = 0.9;

/** Spaces out all callers of one AWS action while AWS throttles it, and not at all otherwise. */
export class Pacer {
  readonly #turns = new Turns();
  #gapMs = 0;
  #slowdowns = 0;

  constructor(private readonly clock: ProviderClock) {}

  /** Waits for a slot, and resolves to a ticket for `throttled`. */
  async admit(signal: AbortSignal): Promise<number> {
    if (this.#gapMs > 0) {
      await this.#turns.take(signal, () =>
        this.#gapMs > 0 ? this.clock.sleep(this.#gapMs, signal) : Promise.resolve(),
      );
    }
    return this.#slowdowns;
  }

  /** A burst of refusals counts once: those requests left before the pace changed. */
  throttled(ticket: number): void {
    if (ticket !== this.#slowdowns) return;
    this.#slowdowns++;
    this.#gapMs = Math.min(MAX_GAP_MS, Math.max(FIRST_GAP_MS, this.#gapMs * 2));
  }

  succeeded(): void {
    this.#gapMs = this.#gapMs < FIRST_GAP_MS / 10 ? 0 : this.#gapMs * RECOVERY;
  }
}
