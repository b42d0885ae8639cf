import { parseInt64 } from '@outtree/controller-framework/component';

export const MAX_INT32 = 2 ** 31 - 1;

export function parseInt32(text: string | undefined): number | undefined {
  const value = parseInt64(text);
  return value !== undefined && BigInt.asIntN(32, value) === value ? Number(value) : undefined;
}

/** An int32 that is not negative. */
export function parseCount(text: string | undefined): number | undefined {
  const value = parseInt32(text) ?? -1;
  return value >= 0 ? value : undefined;
}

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
