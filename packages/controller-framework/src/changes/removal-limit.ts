export interface Allowance {
  readonly count: number;
  readonly periodMs: number;
}

/** By reason. */
export type RemovalLimits = ReadonlyMap<string, Allowance>;

/** Admits no more than `count` removals in any stretch of `periodMs`. */
export class RemovalLimit {
  /** In the order of their times. */
  readonly #recent = new Set<{ readonly at: number }>();

  constructor(readonly allowance: Allowance) {}

  /** Takes a place and returns the way to give it back, or else the time until there is one. */
  take(now: number): { giveBack: () => void } | { waitMs: number } {
    const { count, periodMs } = this.allowance;
    for (const removal of this.#recent) {
      if (removal.at + periodMs > now) break;
      this.#recent.delete(removal);
    }
    const [oldest = { at: now }] = this.#recent;
    if (this.#recent.size >= count) return { waitMs: oldest.at + periodMs - now };
    const removal = { at: now };
    this.#recent.add(removal);
    return { giveBack: () => void this.#recent.delete(removal) };
  }
}
