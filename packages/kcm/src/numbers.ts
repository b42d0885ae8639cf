export const MAX_INT32 = 2 ** 31 - 1;

// `Math.min(...list)` overflows the stack, at a length that an object's lists can have.

export function least(numbers: readonly number[]): number {
  return numbers.reduce((a, b) => Math.min(a, b), Infinity);
}

export function greatest(numbers: readonly number[]): number {
  return numbers.reduce((a, b) => Math.max(a, b), -Infinity);
}

/** An int64 is a bigint only beyond 2^53, and the two types cannot be subtracted. */
export function compareInt64(a: number | bigint, b: number | bigint): number {
  return Number(BigInt(a) - BigInt(b));
}

export function sumOf<T>(items: readonly T[], count: (item: T) => number | undefined): number {
  return items.reduce((total, item) => total + (count(item) ?? 0), 0);
}
