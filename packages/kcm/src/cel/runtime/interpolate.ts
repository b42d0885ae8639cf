// `'%s has %d'.format([name, count])`.
import { compareText, lookup } from '@outtree/controller-framework';
import { CONTROLS } from './literal.js';
import { STANDARD } from './standard.js';
import { TIMES } from './times.js';
import { Dictionary, fail, isList, numberIn, typeOf, type Value } from './values.js';

const RADIXES = { b: 2, o: 8, d: 10, x: 16, X: 16 };
const ESCAPES = new Map(
  Object.entries({ ...CONTROLS, '\\': '\\', '"': '"' }).map(([mark, raw]) => [raw, `\\${mark}`]),
);

export function quote(text: string): string {
  return `"${Array.from(text, (character) => ESCAPES.get(character) ?? character).join('')}"`;
}

export function interpolate(template: string, values: readonly Value[]): string {
  const left = [...values];
  return template.replace(/%%|%(?:\.(\d+))?(.?)/gs, (clause, digits?: string, verb?: string) => {
    if (clause === '%%') return '%';
    const value = left.shift();
    if (value === undefined) return fail(`${clause} has no value`);
    return (
      print(verb ?? '', Number(digits ?? 6), value) ??
      fail(`${clause} cannot print ${typeOf(value)}`)
    );
  });
}

function print(verb: string, digits: number, value: Value): string | undefined {
  if (verb === 's') return typeof value === 'string' ? value : plain(value);
  if (verb === 'f') return typeof value === 'number' ? fixed(value, digits) : undefined;
  const radix = lookup(RADIXES, verb);
  const number = radix === 2 && typeof value === 'boolean' ? BigInt(value) : numberIn(value);
  let text = radix && typeof number === 'bigint' ? number.toString(radix) : undefined;
  if (radix === 16 && (typeof value === 'string' || value instanceof Buffer))
    text = Buffer.from(value).toString('hex');
  return verb === 'X' ? text?.toUpperCase() : text;
}

function fixed(value: number, digits: number): string {
  const options = {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    roundingMode: 'halfEven',
  } as const;
  // Given a number, it would round the shortest text for it and not its exact value.
  return new Intl.NumberFormat('en-US', options).format(value.toFixed(100) as `${number}`);
}

function plain(value: Value): string | undefined {
  const name = `${typeOf(value)} string`;
  const convert = lookup(STANDARD, name) ?? lookup(TIMES, name);
  return convert ? (convert(value as never) as string) : member(value);
}

/** As it is printed inside a list or a map. */
function member(value: Value): string {
  if (isList(value)) return `[${value.map(member).join(', ')}]`;
  if (value instanceof Dictionary) {
    const entries = value.entries.map(([key, item]) => [member(key), member(item)] as const);
    return `{${entries
      .sort(([a], [b]) => compareText(a, b))
      .map((entry) => entry.join(':'))
      .join(', ')}}`;
  }
  if (typeof value === 'number' && Number.isFinite(value)) return value.toFixed(6);
  if (typeof value === 'string' && !/\p{C}/u.test(value)) return quote(value);
  const scalar = numberIn(value) ?? value;
  if (scalar === null || typeof scalar === 'boolean' || typeof scalar === 'bigint')
    return String(scalar);
  return fail(`%s cannot print this ${typeOf(value)}`);
}
