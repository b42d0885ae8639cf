import type { Reader } from 'protobufjs/minimal.js';
import type { Partly } from '../../kinds/kind.js';
import { isRecord } from '../../values/json.js';
import { LatestValue } from './latest-value.js';
import { DELIMITED, type Shape, trimmed } from './shapes.js';

/** A field's number and shape. One that JSON inlines begins with the number of its holder. */
type Field<T> =
  | readonly [number: number, shape: Shape<T>]
  | readonly [holder: number, number: number, shape: Shape<T>];

type Fields = Readonly<Record<string, Field<unknown>>>;
type Given<T> = Exclude<T, undefined>;

export type ValueOf<S> = S extends Shape<infer T> ? T : never;

type Part<T, F> = {
  readonly [K in keyof T as K & keyof F]: F[K & keyof F] extends readonly [...number[], infer S]
    ? ValueOf<S>
    : never;
};

export interface Message<T> extends Shape<T> {
  /** Adds the fields up to the reader's end to `into`. */
  readFields(reader: Reader, into: object): T;
}

interface Leaf {
  readonly name: string;
  readonly shape: Shape<unknown>;
  readonly latest: LatestValue;
}

/** By the number of the field. */
type Table = (Leaf | Table | undefined)[];

/** Every field of a `T`. A field that the type gains later is a compile error until it is given. */
export function wholeOf<T>(fields: { readonly [K in keyof T]-?: Field<Given<T[K]>> }): Message<T> {
  return messageOf(fields);
}

/** Some fields of a `T`. The others are skipped, and the type of the result lacks them. */
export function partOf<T>(): <F extends { readonly [K in keyof T]?: Field<Partly<Given<T[K]>>> }>(
  fields: F & Record<Exclude<keyof F, keyof T>, never>,
) => Message<Part<T, F>> {
  return (fields) => messageOf(fields as Fields);
}

function messageOf<T>(fields: Fields): Message<T> {
  const table: Table = [];
  const leaves = Object.entries(fields).map(([name, field]): Leaf => {
    const [holder, number, shape] =
      field.length === 2 ? [table, ...field] : [(table[field[0]] ??= []), field[1], field[2]];
    return ((holder as Table)[number] = { name, shape, latest: new LatestValue() });
  });
  return {
    wireType: DELIMITED,
    read: (reader) => readNested(reader, table, {}) as T,
    readFields: (reader, into) => readFields(reader, table, into as Record<string, unknown>) as T,
    trim(json) {
      if (!isRecord(json)) return json;
      const kept: Record<string, unknown> = {};
      for (const { name, shape } of leaves) {
        const value = json[name] ?? undefined;
        if (value !== undefined) kept[name] = trimmed(shape, value);
      }
      return kept;
    },
  };
}

function readNested(reader: Reader, table: Table, into: Record<string, unknown>): object {
  const outerEnd = reader.len;
  const end = reader.uint32() + reader.pos;
  if (end > outerEnd) throw new RangeError('a message is longer than what holds it');
  reader.len = end;
  readFields(reader, table, into);
  reader.len = outerEnd;
  return into;
}

function readFields(reader: Reader, table: Table, into: Record<string, unknown>): object {
  while (reader.pos < reader.len) {
    const tag = reader.uint32();
    const entry = table[tag >>> 3];
    const wireType = tag & 7;
    if (entry === undefined) {
      reader.skipType(wireType);
    } else if (wireType !== (Array.isArray(entry) ? DELIMITED : entry.shape.wireType)) {
      throw new RangeError('a field is of another type');
    } else if (Array.isArray(entry)) {
      readNested(reader, entry, into);
    } else {
      const value = readField(reader, tag, entry, into[entry.name]);
      if (value !== undefined) into[entry.name] = value;
    }
  }
  return into;
}

/** Reads all the items of a list or a map at once: the API server writes them side by side. */
function readField(reader: Reader, tag: number, { shape, latest }: Leaf, sofar: unknown): unknown {
  if (sofar !== undefined) throw new RangeError('a field comes twice');
  if (shape.wireType !== DELIMITED) return shape.read(reader);
  const start = reader.pos;
  do reader.skipType(DELIMITED);
  while (takeTag(reader, tag));
  const isRepeat = latest.repeats(reader.buf, start, reader.pos);
  if (latest.shared !== undefined) return latest.shared;
  let value: unknown;
  reader.pos = start;
  do value = shape.read(reader, value);
  while (takeTag(reader, tag));
  if (isRepeat) latest.share(value);
  return value;
}

function takeTag(reader: Reader, tag: number): boolean {
  const { pos } = reader;
  if (pos < reader.len && reader.uint32() === tag) return true;
  reader.pos = pos;
  return false;
}
