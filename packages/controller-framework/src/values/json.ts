import { randomUUID } from 'node:crypto';

// Spelled out, so that the matcher can skip ahead. It is many times quicker than the next.
const SIXTEEN_DIGITS = new RegExp('\\d'.repeat(16));
const MAY_HOLD_LARGE_INTEGER = /[:,[]\s*-?\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

// Stands in for a bigint while JSON's own functions run. No document can know it.
const MARKER = randomUUID();
const MARKED_INTEGER = new RegExp(`"${MARKER}(-?\\d+)"`, 'g');
const MARKED_TEXT = new RegExp(`"${MARKER}:([\\w-]*)"`, 'g');

/** JSON that `stringifyJson` writes byte for byte, for a field that the server stores unparsed. */
export class RawJson {
  constructor(readonly text: string) {}

  toJSON(): string {
    return `${MARKER}:${Buffer.from(this.text).toString('base64url')}`;
  }
}

/** `JSON.parse`, but an integer that a number cannot hold exactly becomes a bigint. */
export function parseJson(text: string): unknown {
  if (!SIXTEEN_DIGITS.test(text) || !MAY_HOLD_LARGE_INTEGER.test(text)) return JSON.parse(text);
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${MARKER}${token}"` : token,
  );
  return JSON.parse(marked, (_key, value: unknown) =>
    typeof value === 'string' && value.startsWith(MARKER)
      ? BigInt(value.slice(MARKER.length))
      : value,
  );
}

/** `JSON.stringify`, but a bigint is written as its digits, and a `RawJson` as its text. */
export function stringifyJson(value: unknown, indent?: number): string {
  const text = stringifyWithBigints(value, indent);
  // Like JSON's own function, it gives `undefined` for that value.
  if (value === undefined || !text.includes(MARKER)) return text;
  return text.replace(MARKED_TEXT, (_match, raw: string) =>
    Buffer.from(raw, 'base64url').toString(),
  );
}

function stringifyWithBigints(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, undefined, indent);
  } catch {
    const mark = (_key: string, member: unknown): unknown =>
      typeof member === 'bigint' ? `${MARKER}${member.toString()}` : member;
    return JSON.stringify(value, mark, indent).replace(MARKED_INTEGER, '$1');
  }
}

/** The bytes that Go writes for the same data in maps: keys in byte order, and HTML escaped. */
export function stringifyLikeGo(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(stringifyLikeGo).join(',')}]`;
  if (!isRecord(value)) {
    return stringifyJson(value).replace(
      /[<>&\u2028\u2029]/g,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
  }
  const members = Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .sort(([a], [b]) => Buffer.compare(Buffer.from(a), Buffer.from(b)))
    .map(([key, member]) => `${stringifyLikeGo(key)}:${stringifyLikeGo(member)}`);
  return `{${members.join(',')}}`;
}

export function isRecord(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
