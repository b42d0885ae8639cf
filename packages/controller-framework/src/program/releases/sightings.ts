import type { Release } from './release.js';

/** One old server among five is missed this often in a row about once in 7,500 times. */
const REMEMBERED = 40;

/**
 * The releases that the API servers gave of late. A controller manager must not be newer than any
 * of them, so an older one counts at once, and a newer one when no other has been seen for a while.
 */
export class Sightings {
  readonly #recent: Release[] = [];

  add(release: Release): void {
    this.#recent.push(release);
    if (this.#recent.length > REMEMBERED) this.#recent.shift();
  }

  get oldest(): Release | undefined {
    return this.#recent.length > 0 ? Math.min(...this.#recent) : undefined;
  }

  /** The last server was newer, so an upgrade is under way or over. */
  get isRising(): boolean {
    return this.#recent.at(-1) !== this.oldest;
  }
}
