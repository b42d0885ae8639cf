import { isAtLeast } from './versions.js';

interface Terms {
  /** What began before this time does not count. */
  readonly since: number;
  /** Reaching this version is enough. */
  readonly version?: string;
  /** It also ends if the server keeps refusing the list. */
  readonly isHold?: boolean;
}

/** Those who wait for a watch's stores to be current, and what ends each wait. */
export class CatchUps {
  #waiting: (Terms & { readonly wake: () => void })[] = [];

  get isAwaited(): boolean {
    return this.#waiting.length > 0;
  }

  until(terms: Terms): Promise<void> {
    return new Promise((wake) => this.#waiting.push({ ...terms, wake }));
  }

  onList(startedAt: number): void {
    this.#end(({ since }) => since <= startedAt);
  }

  /** A watch that the server ends on time has sent all that it had. */
  onWatchEnd(startedAt: number): void {
    this.#end(({ since, version }) => version !== undefined && since <= startedAt);
  }

  onVersion(reached: string): void {
    this.#end(({ version }) => version !== undefined && isAtLeast(reached, version));
  }

  onRefusals(): void {
    this.#end(({ isHold = false }) => isHold);
  }

  #end(isOver: (terms: Terms) => boolean): void {
    if (!this.isAwaited) return;
    for (const { wake } of this.#waiting.filter(isOver)) wake();
    this.#waiting = this.#waiting.filter((each) => !isOver(each));
  }
}
