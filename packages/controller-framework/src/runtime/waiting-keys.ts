import { objectsBehind } from '../changes/record.js';
import type { Clock } from '../support/clock.js';
import type { Wait } from './waits.js';

export interface WaitingKey extends Omit<Wait, 'objects' | 'since' | 'about' | 'isFinal'> {
  readonly key: string;
  /** Each as `Kind namespace/name`. */
  readonly objects?: readonly string[];
  readonly seconds: number;
}

type Noted = Omit<WaitingKey, 'key' | 'seconds'> & { readonly began: number };

/** What each key of a loop waited for when it last ran. It keeps names, and no objects. */
export class WaitingKeys {
  readonly #byKey = new Map<string, Noted[]>();

  constructor(private readonly clock: Clock) {}

  get all(): WaitingKey[] {
    const now = this.clock.monotonic();
    return [...this.#byKey].flatMap(([key, waits]) =>
      waits.map(({ began, ...wait }) => ({
        key,
        ...wait,
        seconds: Math.max(Math.round((now - began) / 1000), 0),
      })),
    );
  }

  set(key: string, waits: readonly Wait[]): void {
    if (waits.length === 0) return void this.#byKey.delete(key);
    const now = this.clock.monotonic();
    const earlier = this.#byKey.get(key);
    const noted = waits.map(({ since = NaN, about, isFinal, ...wait }) => ({
      ...wait,
      objects: objectsBehind(wait),
      began: Number.isNaN(since)
        ? (earlier?.find(({ reason }) => reason === wait.reason)?.began ?? now)
        : now - (this.clock.now() - since),
    }));
    this.#byKey.set(key, noted);
  }
}
