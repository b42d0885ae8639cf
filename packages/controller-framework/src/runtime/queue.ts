import type { Cancel, Clock } from '../support/clock.js';

/** Where triggers put keys. */
export interface Queue {
  /**
   * A key that is already waiting runs once, at the earlier time. `foldBursts` does not hold back an
   * `urgent` one.
   */
  add(key: string, delayMs?: number, options?: { readonly urgent?: boolean }): void;
}

type Entry = readonly [key: string, since: number];

export interface Taken {
  readonly key: string;
  readonly waitedMs: number;
}

/**
 * Keys in the order in which they came, each at most once, and never one that is running. Keys of
 * the backlog take turns with the others, so that neither kind waits for all of the other.
 */
export class WorkQueue implements Queue {
  readonly #clock: Clock;
  readonly #onAdd: () => void;
  /** When each waiting key was added, also if it waits for its own run to end. */
  readonly #waiting = new Map<string, number>();
  readonly #running = new Set<string>();
  readonly #delayed = new Map<string, { readonly at: number; readonly cancel: Cancel }>();
  readonly #backlog = new Map<string, number>();
  /** It stays live while it is asked only for entries that exist. */
  readonly #oldestOfBacklog = this.#backlog.entries();
  #isBacklogsTurn = false;
  #incoming: string[] = [];
  #outgoing: string[] = [];
  #closed = false;

  constructor(clock: Clock, onAdd: () => void) {
    this.#clock = clock;
    this.#onAdd = onAdd;
  }

  get depth(): number {
    return this.#waiting.size + this.#backlog.size;
  }

  add(key: string, delayMs = 0): void {
    if (this.#closed) return;
    if (delayMs > 0) return this.#addLater(key, delayMs);
    if (this.#waiting.has(key)) return;
    this.#waiting.set(key, this.#backlog.get(key) ?? this.#clock.monotonic());
    this.#backlog.delete(key);
    if (!this.#running.has(key)) this.#incoming.push(key);
    this.#onAdd();
  }

  /** For a key that no change has asked for. */
  addToBacklog(key: string): void {
    if (this.#running.has(key)) return this.add(key);
    if (this.#closed || this.#waiting.has(key) || this.#backlog.has(key)) return;
    this.#backlog.set(key, this.#clock.monotonic());
    this.#onAdd();
  }

  /** The next key, which stays taken until `done`. */
  take(): Taken | undefined {
    if (this.#closed) return undefined;
    const next = this.#isBacklogsTurn
      ? (this.#nextOfBacklog() ?? this.#nextWaiting())
      : (this.#nextWaiting() ?? this.#nextOfBacklog());
    if (!next) return undefined;
    const [key, since] = next;
    this.#isBacklogsTurn = this.#waiting.delete(key);
    this.#backlog.delete(key);
    this.#running.add(key);
    return { key, waitedMs: this.#clock.monotonic() - since };
  }

  done(key: string): void {
    this.#running.delete(key);
    if (this.#waiting.has(key)) this.#incoming.push(key);
  }

  close(): void {
    this.#closed = true;
    for (const { cancel } of this.#delayed.values()) cancel();
  }

  #nextWaiting(): Entry | undefined {
    if (this.#outgoing.length === 0)
      [this.#outgoing, this.#incoming] = [this.#incoming.reverse(), this.#outgoing];
    const key = this.#outgoing.pop();
    return key === undefined ? undefined : [key, this.#waiting.get(key) ?? 0];
  }

  #nextOfBacklog(): Entry | undefined {
    return this.#backlog.size > 0 ? this.#oldestOfBacklog.next().value : undefined;
  }

  #addLater(key: string, delayMs: number): void {
    const at = this.#clock.monotonic() + delayMs;
    const pending = this.#delayed.get(key);
    if (pending && pending.at <= at) return;
    pending?.cancel();
    const cancel = this.#clock.after(delayMs, () => {
      this.#delayed.delete(key);
      this.add(key);
    });
    this.#delayed.set(key, { at, cancel });
  }
}
