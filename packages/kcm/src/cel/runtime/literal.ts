import { lookup } from '@outtree/controller-framework';
import { fail, uint, type Value } from './values.js';

const QUOTED = /^([a-z]*)("""|'''|"|')([^]*)\2$/i;
const ESCAPE = /(\\(?:[0-3][0-7]{2}|[xX][\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[^]))/;
/** By the letter that follows a backslash. */
export const CONTROLS = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

export function literalValue(type: string, text: string): Value {
  if (type === 'null') return null;
  if (type === 'bool') return text === 'true';
  if (type === 'double') return Number(text);
  if (type === 'int') return BigInt(text);
  if (type === 'uint') return uint(BigInt(text.slice(0, -1)));
  const [, prefix = '', , body = ''] =
    QUOTED.exec(text.replace(/\r\n?/g, '\n')) ?? fail('a string is malformed');
  const parts = /r/i.test(prefix) ? [body] : body.split(ESCAPE);
  const bytes = Buffer.concat(
    parts.map((part, at) => (at % 2 === 0 ? Buffer.from(part) : unescape(part.slice(1), type))),
  );
  return type === 'bytes' ? bytes : bytes.toString();
}

function unescape(escape: string, type: string): Buffer {
  if (escape.length === 1) return Buffer.from(lookup(CONTROLS, escape) ?? escape);
  const code = /^\d/.test(escape) ? parseInt(escape, 8) : parseInt(escape.slice(1), 16);
  return type === 'bytes' ? Buffer.of(code) : Buffer.from(String.fromCodePoint(code));
}
