type Range = readonly [first: number, last: number];

/** Completion indexes, kept as the ranges that a Job's status shows: `1,3-5`. */
export class IndexSet {
  readonly #ranges: readonly Range[];

  private constructor(ranges: readonly Range[]) {
    const merged: [number, number][] = [];
    for (const [first, last] of ranges.toSorted((a, b) => a[0] - b[0])) {
      const previous = merged.at(-1);
      if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
      else merged.push([first, last]);
    }
    this.#ranges = merged;
  }

  /** Drops what is not below `completions`, which can shrink. */
  static parse(text: string | undefined, completions: number): IndexSet {
    return new IndexSet(
      (text ?? '').split(',').flatMap((part): Range[] => {
        const [, first, last = first] = /^\+?(\d+)(?:-\+?(\d+))?$/.exec(part) ?? [];
        return Number(first) < completions
          ? [[Number(first), Math.min(Number(last), completions - 1)]]
          : [];
      }),
    );
  }

  get size(): number {
    return this.#ranges.reduce((sum, [first, last]) => sum + last - first + 1, 0);
  }

  has(index: number): boolean {
    let [low, high] = [0, this.#ranges.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#ranges[middle]?.[1] ?? 0) < index) low = middle + 1;
      else high = middle;
    }
    return (this.#ranges[low]?.[0] ?? Infinity) <= index;
  }

  with(indexes: readonly number[]): IndexSet {
    return new IndexSet([...this.#ranges, ...indexes.map((index): Range => [index, index])]);
  }

  union(other: IndexSet): IndexSet {
    return new IndexSet([...this.#ranges, ...other.#ranges]);
  }

  /** How many indexes are in both. */
  countCommon(other: IndexSet): number {
    return this.size + other.size - this.union(other).size;
  }

  /** The lowest `count` indexes below `end` that are not in the set. */
  gaps(count: number, end: number): number[] {
    const found: number[] = [];
    let next = 0;
    for (const [first, last] of [...this.#ranges, [end, end] as const]) {
      while (next < Math.min(first, end) && found.length < count) found.push(next++);
      next = last + 1;
    }
    return found;
  }

  toString(): string {
    return this.#ranges
      .map(([first, last]) =>
        first === last ? `${first}` : `${first}${last === first + 1 ? ',' : '-'}${last}`,
      )
      .join();
  }
}
