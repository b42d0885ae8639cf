import { Cidr } from '@outtree/controller-framework';

export interface PoolUsage {
  readonly range: Cidr;
  readonly blocks: number;
  /** How often a free block was covered, and how often a covered one became free. */
  readonly taken: number;
  readonly freed: number;
}

/** Is told how many taken blocks a search passed before it found a free one. */
export type SearchListener = (range: Cidr, passed: number) => void;

/** The equal blocks of one cluster range, and how many claims cover each. */
export class RangePool {
  readonly range: Cidr;
  readonly #prefix: number;
  readonly #blockBits: bigint;
  // Counted, because ranges from before a change of mask size can share a block.
  readonly #claims: Uint32Array;
  #next = 0;
  #taken = 0;
  #freed = 0;

  constructor(range: Cidr, prefix: number) {
    this.range = range;
    this.#prefix = prefix;
    this.#blockBits = BigInt(range.bits - prefix);
    this.#claims = new Uint32Array(2 ** (prefix - range.prefix));
  }

  get usage(): PoolUsage {
    return {
      range: this.range,
      blocks: this.#claims.length,
      taken: this.#taken,
      freed: this.#freed,
    };
  }

  /** A block that nothing covers. The search goes on from the last, so a freed one rests a while. */
  findFree(onFound?: SearchListener): Cidr | undefined {
    const ahead = this.#claims.indexOf(0, this.#next);
    const position = ahead < 0 ? this.#claims.indexOf(0) : ahead;
    if (position < 0) return undefined;
    onFound?.(this.range, position - this.#next + (ahead < 0 ? this.#claims.length : 0));
    this.#next = position + 1;
    return new Cidr(
      this.range.family,
      this.range.first + (BigInt(position) << this.#blockBits),
      this.#prefix,
    );
  }

  /** Adds or removes a claim on every block that the range touches. */
  count(claimed: Cidr, change: 1 | -1): void {
    if (!this.range.overlaps(claimed)) return;
    const { first, last } = this.range.contains(claimed) ? claimed : this.range;
    const positionOf = (address: bigint): number =>
      Number((address - this.range.first) >> this.#blockBits);
    for (let position = positionOf(first), end = positionOf(last); position <= end; position++) {
      const before = this.#claims[position] ?? 0;
      this.#claims[position] = before + change;
      if (before === 0) this.#taken++;
      if (before + change === 0) this.#freed++;
    }
  }
}
