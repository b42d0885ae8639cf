import { randomUUID } from 'node:crypto';
import { type Call, recurse } from './recursion.js';

// Shows in the output of `JSON.stringify` that it has met a `RawJson`. No document can know it.
const MARKER = randomUUID();

/** JSON that `stringifyJson` writes byte for byte, for a field that the server stores unparsed. */
export class RawJson {
  constructor(readonly text: string) {}

  toJSON(): string {
    return MARKER;
  }
}

/** `JSON.stringify`, but a bigint is written as its digits, and a `RawJson` as its text. */
export function stringifyJson(value: unknown, indent?: number): string {
  try {
    const text = JSON.stringify(value, undefined, indent);
    // Like JSON's own function, it gives `undefined` for that value.
    if (value === undefined || !text.includes(MARKER)) return text;
  } catch {
    // It has met a bigint or a cycle, or has run out of stack.
  }
  return write(value, { indent, keysOf: Object.keys, quote: JSON.stringify });
}

/** The bytes that Go writes for the same data in maps: keys in byte order, and HTML escaped. */
export function stringifyLikeGo(value: unknown): string {
  return write(value, {
    keysOf: (members) =>
      Object.keys(members)
        .map((key) => ({ key, bytes: Buffer.from(key) }))
        .sort((a, b) => Buffer.compare(a.bytes, b.bytes))
        .map(({ key }) => key),
    quote: (text) =>
      JSON.stringify(text).replace(
        /[<>&\u2028\u2029]/g,
        (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
      ),
  });
}

interface Style {
  readonly indent?: number;
  readonly keysOf: (members: object) => string[];
  readonly quote: (text: string) => string;
}

function write(root: unknown, { indent = 0, keysOf, quote }: Style): string {
  const parts: string[] = [];
  const open = new Set<object>();
  const newLine = (): string => (indent > 0 ? `\n${' '.repeat(indent * open.size)}` : '');

  function* writeValue(value: unknown): Call<void> {
    if (value instanceof RawJson) parts.push(value.text);
    else if (typeof value === 'bigint') parts.push(value.toString());
    else if (typeof value === 'string') parts.push(quote(value));
    else if (typeof value !== 'object' || !value)
      parts.push(JSON.stringify(isData(value) ? value : null));
    else yield hasToJson(value) ? writeValue(value.toJSON()) : writeMembers(value);
  }

  function* writeMembers(container: object): Call<void> {
    if (open.has(container)) throw new TypeError('a value that contains itself is not JSON');
    open.add(container);
    const isList = Array.isArray(container);
    const members = container as Record<string, unknown>;
    const keys = isList
      ? [...container.keys()]
      : keysOf(container).filter((key) => isData(members[key]));
    parts.push(isList ? '[' : '{');
    for (const [position, key] of keys.entries()) {
      parts.push(position > 0 ? ',' : '', newLine());
      if (typeof key === 'string') parts.push(quote(key), indent > 0 ? ': ' : ':');
      yield writeValue(members[key]);
    }
    open.delete(container);
    parts.push(keys.length > 0 ? newLine() : '', isList ? ']' : '}');
  }

  recurse(writeValue(root));
  return parts.join('');
}

function isData(value: unknown): boolean {
  return !['undefined', 'function', 'symbol'].includes(typeof value);
}

function hasToJson(value: object): value is { toJSON: () => unknown } {
  return 'toJSON' in value && typeof value.toJSON === 'function';
}
