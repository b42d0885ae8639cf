// CEL's operators and conversions.
import { sumOfTimes } from './times.js';
import {
  Boxed,
  compare,
  Dictionary,
  equal,
  fail,
  type Functions,
  int,
  isList,
  numberIn,
  typeOf,
  uint,
  type Value,
} from './values.js';

type Whole = bigint | Boxed<bigint>;

const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const typeNamed = (name: string): Value => new Boxed('type', name);

/** The names by which an expression can mention a type. */
export const TYPE_VALUES: ReadonlyMap<string, Value> = new Map([
  ...'bool bytes double int list map optional_type string type uint'
    .split(' ')
    .map((name) => [name, typeNamed(name)] as const),
  ['null_type', typeNamed('null')],
  [
    'google',
    new Dictionary([
      [
        'protobuf',
        new Dictionary([
          ['Duration', typeNamed('duration')],
          ['Timestamp', typeNamed('timestamp')],
        ]),
      ],
    ]),
  ],
]);

function arithmetic(operate: (a: bigint, b: bigint) => bigint): (a: Value, b: Value) => Value {
  return (a, b) => {
    // JavaScript's operators take two numbers as they take two bigints.
    const result = operate(numberIn(a) as bigint, numberIn(b) as bigint);
    if (typeof a === 'number') return result;
    return typeof a === 'bigint' ? int(result) : uint(result);
  };
}

export function add(a: Value, b: Value): Value {
  if (numberIn(a) !== undefined) return arithmetic((x, y) => x + y)(a, b);
  if (typeof a === 'string') return a + (b as string);
  if (a instanceof Boxed) return sumOfTimes(a, b as Boxed, 1n);
  return a instanceof Buffer
    ? Buffer.concat([a, b as Buffer])
    : (a as Value[]).concat(b as Value[]);
}

/** Kubernetes' own types refuse to be compared with another. */
function strictlyEqual(a: Value, b: Value): boolean {
  if (typeOf(a).includes('.') && b !== null && typeOf(a) !== typeOf(b))
    return fail(`${typeOf(a)} cannot be compared with ${typeOf(b)}`);
  return equal(a, b);
}

function wholeOf(value: Whole | number | string, syntax: RegExp): bigint {
  if (value instanceof Boxed) return value.value;
  if (typeof value === 'number') return BigInt(Math.trunc(value));
  return typeof value === 'bigint' || syntax.test(value)
    ? BigInt(value)
    : fail(`${JSON.stringify(value)} is not an integer`);
}

function parseDouble(text: string): number {
  if (/^nan$/i.test(text)) return NaN;
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  return DECIMAL.test(text) && Number.isFinite(Number(text))
    ? Number(text)
    : fail(`${JSON.stringify(text)} is not a number`);
}

/** As Go's `%g` prints it. */
function formatDouble(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'NaN' : value > 0 ? '+Inf' : '-Inf';
  if (value === 0) return Object.is(value, -0) ? '-0' : '0';
  const size = Math.abs(value);
  return size >= 1e-4 && size < 1e6
    ? String(value)
    : value.toExponential().replace(/e([+-])(\d)$/, 'e$10$2');
}

export const STANDARD: Functions = {
  '!_': (a: boolean) => !a,
  '-_': (a: bigint | number) => (typeof a === 'number' ? -a : int(-a)),
  '_==_': strictlyEqual,
  '_!=_': (a: Value, b: Value) => !equal(a, b),
  '_<_': (a: Value, b: Value) => compare(a, b) < 0,
  '_<=_': (a: Value, b: Value) => compare(a, b) <= 0,
  '_>_': (a: Value, b: Value) => compare(a, b) > 0,
  '_>=_': (a: Value, b: Value) => compare(a, b) >= 0,
  '_+_': add,
  '_-_': arithmetic((a, b) => a - b),
  '_*_': arithmetic((a, b) => a * b),
  '_/_': arithmetic((a, b) => a / b),
  // It overflows where the division does.
  '_%_': arithmetic((a, b) => (b === -1n ? int(-a) : a) % b),
  '@in': (item: Value, within: Dictionary | Value[]) =>
    isList(within)
      ? within.some((each) => strictlyEqual(item, each))
      : within.get(item) !== undefined,

  dyn: (value: Value) => value,
  type: (value: Value) => typeNamed(typeOf(value)),
  bool: (value: boolean | string) =>
    /^(1|t|T|true|True|TRUE)$/.test(String(value)) ||
    (/^(0|f|F|false|False|FALSE)$/.test(String(value)) ? false : fail('it is not a bool')),
  bytes: (value: Buffer | string) => Buffer.from(value),
  double: (value: Value) =>
    typeof value === 'string' ? parseDouble(value) : Number(numberIn(value)),
  int: (value: Whole | number | string) => int(wholeOf(value, /^[+-]?\d+$/)),
  uint: (value: Whole | number | string) =>
    typeof value === 'number' && value < 0
      ? fail('a uint overflows')
      : uint(wholeOf(value, /^\d+$/)),
  string: (value: Whole | boolean | string) => String(value instanceof Boxed ? value.value : value),
  'double string': formatDouble,
  'bytes string': (bytes: Buffer) =>
    new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes),
};
