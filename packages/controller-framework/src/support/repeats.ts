import { RecentMap } from './recent-map.js';

const QUIET_MS = 60_000;
const REMEMBERED = 20_000;

/** Lets the same message through once a minute, and counts the ones in between. */
export class Repeats {
  readonly #seen = new RecentMap<string, { readonly shownAt: number; held: number }>(REMEMBERED);

  /** How many were held back since it was last shown, or `undefined` if this one is too. */
  admit(identity: string, now: number): number | undefined {
    const seen = this.#seen.get(identity);
    if (seen && now - seen.shownAt < QUIET_MS) {
      seen.held++;
      return undefined;
    }
    this.#seen.set(identity, { shownAt: now, held: 0 });
    return seen?.held ?? 0;
  }
}
