// CEL counts a string in code points, and its patterns are RE2's.
import { RE2JS } from 're2js';
import { interpolate, quote } from './interpolate.js';
import { fail, type Functions } from './values.js';

const OUTER_SPACE = /^\p{White_Space}+|\p{White_Space}+$/gu;

const lengthOf = (text: string): bigint => BigInt(Array.from(text).length);

function substring(text: string, start: bigint, end = lengthOf(text)): string {
  if (start < 0n || start > end || end > lengthOf(text)) return fail('the index is out of range');
  return Array.from(text).slice(Number(start), Number(end)).join('');
}

function search(
  method: 'indexOf' | 'lastIndexOf',
  text: string,
  part: string,
  from?: bigint,
): bigint {
  if (from !== undefined && part === '') return from;
  if (from !== undefined && from >= lengthOf(text)) return -1n;
  const at = text[method](part, from === undefined ? undefined : substring(text, 0n, from).length);
  return at < 0 ? -1n : lengthOf(text.slice(0, at));
}

/** The last of `limit` parts holds the rest. A negative limit is none. */
function limited(parts: string[], separator: string, limit: bigint): string[] {
  if (limit < 0n || limit >= parts.length) return parts;
  const last = Number(limit) - 1;
  return last < 0 ? [] : [...parts.slice(0, last), parts.slice(last).join(separator)];
}

function findAll(text: string, pattern: string, limit = -1n): string[] {
  const matcher = RE2JS.compile(pattern).matcher(text);
  const found: string[] = [];
  for (let end = -1; found.length !== Number(limit) && matcher.find(); end = matcher.end()) {
    // An empty match right after another does not count.
    if (matcher.end() > end) found.push(matcher.group() ?? '');
  }
  return found;
}

export const STRINGS: Functions = {
  'string size': lengthOf,
  contains: (text: string, part: string) => text.includes(part),
  startsWith: (text: string, part: string) => text.startsWith(part),
  endsWith: (text: string, part: string) => text.endsWith(part),
  charAt: (text: string, at: bigint) => (at === lengthOf(text) ? '' : substring(text, at, at + 1n)),
  substring,
  indexOf: (text: string, part: string, from?: bigint) => search('indexOf', text, part, from),
  lastIndexOf: (text: string, part: string, from?: bigint) =>
    search('lastIndexOf', text, part, from),
  lowerAscii: (text: string) => text.replace(/[A-Z]/g, (letter) => letter.toLowerCase()),
  upperAscii: (text: string) => text.replace(/[a-z]/g, (letter) => letter.toUpperCase()),
  trim: (text: string) => text.replace(OUTER_SPACE, ''),
  split: (text: string, separator: string, limit?: bigint) =>
    limited(separator ? text.split(separator) : Array.from(text), separator, limit ?? -1n),
  replace(text: string, old: string, replacement: string, count?: bigint) {
    const parts = old ? text.split(old) : ['', ...Array.from(text), ''];
    return limited(parts, old, count === undefined || count < 0n ? -1n : count + 1n).join(
      replacement,
    );
  },
  join: (parts: string[], separator?: string) => parts.join(separator ?? ''),
  format: interpolate,
  'strings.quote': quote,

  matches: (text: string, pattern: string) => RE2JS.compile(pattern).test(text),
  find: (text: string, pattern: string) => findAll(text, pattern, 1n)[0] ?? '',
  findAll,
};
