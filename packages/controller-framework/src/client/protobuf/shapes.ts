import type { Reader } from 'protobufjs/minimal.js';

export const VARINT = 0;
export const DELIMITED = 2;

/** How one value is written in protobuf. It is decoded to what JSON would give. */
export interface Shape<T> {
  readonly wireType: typeof VARINT | typeof DELIMITED;
  /** A list or a map comes one item at a time, and adds to `sofar`. */
  read(reader: Reader, sofar?: unknown): T | undefined;
  /** Leaves of a value that came as JSON what `read` would have given. */
  trim?(json: unknown): unknown;
}

export const text: Shape<string> = { wireType: DELIMITED, read: (reader) => reader.string() };
export const flag: Shape<boolean> = { wireType: VARINT, read: (reader) => reader.bool() };
export const int32: Shape<number> = { wireType: VARINT, read: (reader) => reader.int32() };

/** As with `parseJson`, one that a number cannot hold is a bigint. */
export const int64: Shape<number | bigint> = {
  wireType: VARINT,
  read(reader) {
    const { low, high } = reader.int64();
    const rounded = high * 2 ** 32 + (low >>> 0);
    return Number.isSafeInteger(rounded) ? rounded : (BigInt(high) << 32n) + BigInt(low >>> 0);
  },
};

/** An int64 that only counts, and so stays a number. */
export const counter = int64 as Shape<number>;

/** For a field that protobuf always has, and that JSON leaves out when it is empty or zero. */
export function unlessZero<T>(shape: Shape<T>): Shape<T> {
  return { ...shape, read: (reader) => shape.read(reader) || undefined };
}

export function listOf<T>(item: Shape<T>): Shape<readonly T[]> {
  return {
    wireType: item.wireType,
    read(reader, sofar) {
      const value = item.read(reader) as T;
      if (!sofar) return [value];
      (sofar as T[]).push(value);
      return sofar as T[];
    },
    trim: (json) => (Array.isArray(json) ? json.map((each) => trimmed(item, each)) : json),
  };
}

export function trimmed(shape: Shape<unknown>, json: unknown): unknown {
  return shape.trim ? shape.trim(json) : json;
}
