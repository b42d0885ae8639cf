import type { Cidr } from '@outtree/controller-framework';
import { type PoolUsage, RangePool, type SearchListener } from './range-pool.js';

export interface Layout {
  /** One for each IP family, in the order of a Node's `podCIDRs`. */
  readonly pools: readonly { readonly range: Cidr; readonly nodePrefix: number }[];
  /** Ranges that no Node may overlap. */
  readonly reserved: readonly Cidr[];
}

/** Who holds which pod ranges. Holders are UIDs, so a Node's namesake inherits nothing. */
export class Allocator {
  readonly #pools: readonly RangePool[];
  readonly #held = new Map<string, readonly Cidr[]>();

  constructor({ pools, reserved }: Layout) {
    this.#pools = pools.map(({ range, nodePrefix }) => new RangePool(range, nodePrefix));
    this.#count(reserved, 1);
  }

  get usage(): PoolUsage[] {
    return this.#pools.map(({ usage }) => usage);
  }

  /** Records all that the holder has, in place of what it had. None frees it. */
  hold(holder: string, ranges: readonly Cidr[]): void {
    // In this order, a range that it keeps never counts as freed.
    this.#count(ranges, 1);
    this.#count(this.#held.get(holder) ?? [], -1);
    if (ranges.length > 0) this.#held.set(holder, ranges);
    else this.#held.delete(holder);
  }

  /**
   * One range of each family, or the cluster range that is full. A holder that asks again gets the
   * same ones: a write that seemed to fail may have been stored.
   */
  allocate(
    holder: string,
    onFound?: SearchListener,
  ): { readonly ranges: readonly Cidr[] } | { readonly full: Cidr } {
    const held = this.#held.get(holder);
    if (held) return { ranges: held };
    const ranges: Cidr[] = [];
    for (const pool of this.#pools) {
      const block = pool.findFree(onFound);
      if (!block) return { full: pool.range };
      ranges.push(block);
    }
    this.hold(holder, ranges);
    return { ranges };
  }

  #count(ranges: readonly Cidr[], change: 1 | -1): void {
    for (const pool of this.#pools) for (const range of ranges) pool.count(range, change);
  }
}
