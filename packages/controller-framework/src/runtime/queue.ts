import type { Cancel, Clock } from '../support/clock.js';

/** Where triggers put keys. */
export interface Queue {
  /** A key that is already waiting runs once, at the earlier time. */
  add(key: string, delayMs?: number): void;
}

export interface Taken {
  readonly key: string;
  readonly waitedMs: number;
}

/** Keys in the order in which they came, each at most once, and never one that is running. */
export class WorkQueue implements Queue {
  readonly #clock: Clock;
  readonly #onAdd: () => void;
  /** When each waiting key was added, also if it waits for its own run to end. */
  readonly #waiting = new Map<string, number>();
  readonly #running = new Set<string>();
  readonly #delayed = new Map<string, { readonly at: number; readonly cancel: Cancel }>();
  #incoming: string[] = [];
  #outgoing: string[] = [];
  #closed = false;

  constructor(clock: Clock, onAdd: () => void) {
    this.#clock = clock;
    this.#onAdd = onAdd;
  }

  get depth(): number {
    return this.#waiting.size;
  }

  add(key: string, delayMs = 0): void {
    if (this.#closed) return;
    if (delayMs > 0) return this.#addLater(key, delayMs);
    if (this.#waiting.has(key)) return;
    this.#waiting.set(key, this.#clock.monotonic());
    if (!this.#running.has(key)) this.#incoming.push(key);
    this.#onAdd();
  }

  /** The next key, which stays taken until `done`. */
  take(): Taken | undefined {
    if (this.#outgoing.length === 0)
      [this.#outgoing, this.#incoming] = [this.#incoming.reverse(), this.#outgoing];
    const key = this.#closed ? undefined : this.#outgoing.pop();
    if (key === undefined) return undefined;
    const waitedMs = this.#clock.monotonic() - (this.#waiting.get(key) ?? 0);
    this.#waiting.delete(key);
    this.#running.add(key);
    return { key, waitedMs };
  }

  done(key: string): void {
    this.#running.delete(key);
    if (this.#waiting.has(key)) this.#incoming.push(key);
  }

  close(): void {
    this.#closed = true;
    for (const { cancel } of this.#delayed.values()) cancel();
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
