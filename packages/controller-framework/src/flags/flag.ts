import { Cidr } from '../values/cidr.js';
import { formatDuration, parseDuration } from '../values/duration.js';
import type { StringMap } from '../values/maps.js';

/** A command-line flag whose value is a `T`. Make one with `flag`. */
export interface Flag<T> {
  /** How the help names its value. A `boolean` flag needs none. */
  readonly type: string;
  readonly help: string;
  readonly default: T;
  /** The default as it would be typed. Empty if it is not worth showing. */
  readonly defaultText: string;
  /** Gets each value that was given, in order. Throws a message that says what is allowed. */
  readonly parse: (texts: readonly string[]) => T;
  /** One letter, as `v` for `-v`. */
  readonly short?: string;
  /** Why the flag does nothing here. The help says so, and giving it logs a warning. */
  readonly noEffect?: string;
}

/** Flags by name. Controllers that share a flag must share its object. */
export type FlagSet = Readonly<Record<string, Flag<unknown>>>;
/** The parsed values of a set of flags, by name. */
export type ValuesOf<F extends FlagSet> = { readonly [Name in keyof F]: F[Name]['default'] };

interface Range {
  readonly min?: number;
  readonly max?: number;
}

/** A flag of which the last value counts. */
function single<T>(
  type: string,
  fallback: T,
  help: string,
  parse: (text: string) => T,
  defaultText = '',
): Flag<T> {
  return {
    type,
    help,
    default: fallback,
    defaultText,
    parse: (texts) => texts.map(parse).at(-1) as T,
  };
}

export function parseBoolean(text: string): boolean {
  if (/^(1|t|true)$/i.test(text)) return true;
  if (/^(0|f|false)$/i.test(text)) return false;
  throw new SyntaxError(`${JSON.stringify(text)} is neither true nor false`);
}

function parseInteger(text: string): number {
  const [, sign, digits] =
    /^([+-]?)(0x[\da-f_]+|0o?[0-7_]+|0b[01_]+|[1-9][\d_]*|0)$/i.exec(text) ?? [];
  // As in Go, a leading zero means octal.
  const value = Number(digits?.replaceAll('_', '').replace(/^0(?=\d)/, '0o'));
  if (!Number.isSafeInteger(value))
    throw new SyntaxError(`${JSON.stringify(text)} is not a whole number`);
  return sign === '-' ? -value : value;
}

function parseNumber(text: string): number {
  if (/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text)) return Number(text);
  throw new SyntaxError(`${JSON.stringify(text)} is not a number`);
}

function within(
  parse: (text: string) => number,
  { min = -Infinity, max = Infinity }: Range,
  show: (bound: number) => string = String,
): (text: string) => number {
  return (text) => {
    const value = parse(text);
    if (value < min) throw new RangeError(`${text} is below the minimum, ${show(min)}`);
    if (value > max) throw new RangeError(`${text} is above the maximum, ${show(max)}`);
    return value;
  };
}

export function splitList(texts: readonly string[]): string[] {
  return texts.flatMap((text) => text.split(',').map((item) => item.trim())).filter(Boolean);
}

export function splitPair(pair: string): [key: string, value: string] {
  const sign = pair.indexOf('=');
  if (sign <= 0) throw new SyntaxError(`${JSON.stringify(pair)} is not key=value`);
  return [pair.slice(0, sign).trim(), pair.slice(sign + 1).trim()];
}

/** Defines flags that read their values as Go's do. */
export const flag = {
  string: (fallback: string, help: string): Flag<string> =>
    single('string', fallback, help, (text) => text, fallback),

  boolean: (fallback: boolean, help: string): Flag<boolean> =>
    single('boolean', fallback, help, parseBoolean, fallback ? 'true' : ''),

  integer: (fallback: number, help: string, range: Range = {}): Flag<number> =>
    single('int', fallback, help, within(parseInteger, range), String(fallback || '')),

  number: (fallback: number, help: string, range: Range = {}): Flag<number> =>
    single('float', fallback, help, within(parseNumber, range), String(fallback || '')),

  /** Given as `1m30s`. Its value and its range are in milliseconds, by default from zero. */
  duration: (fallback: string, help: string, range: Range = { min: 0 }): Flag<number> =>
    single(
      'duration',
      parseDuration(fallback),
      help,
      within(parseDuration, range, formatDuration),
      fallback,
    ),

  /** The number of keys that a loop runs at once. */
  workers: (fallback: number, what: string): Flag<number> =>
    flag.integer(fallback, `How many ${what} are reconciled at once.`, { min: 1 }),

  choice: <const C extends string>(
    fallback: NoInfer<C>,
    choices: readonly C[],
    help: string,
  ): Flag<C> =>
    single(
      choices.join('|'),
      fallback,
      help,
      (text) => {
        const chosen = choices.find((choice) => choice.toLowerCase() === text.toLowerCase());
        if (chosen !== undefined) return chosen;
        throw new SyntaxError(`${JSON.stringify(text)} is not one of ${choices.join(', ')}`);
      },
      fallback,
    ),

  /** Comma-separated, and added to by each repeat. */
  list: (fallback: readonly string[], help: string): Flag<readonly string[]> => ({
    type: 'list',
    help,
    default: fallback,
    defaultText: fallback.join(),
    parse: splitList,
  }),

  /** Comma-separated `key=value` pairs. */
  map: (help: string): Flag<StringMap> => ({
    type: 'key=value,...',
    help,
    default: {},
    defaultText: '',
    parse: (texts) => Object.fromEntries(splitList(texts).map(splitPair)),
  }),

  /** One CIDR, or one for each IP family. */
  cidrs: (help: string): Flag<readonly Cidr[]> =>
    single<readonly Cidr[]>('cidr[,cidr]', [], help, (text) => {
      const ranges = splitList([text]).map((item) => Cidr.parse(item));
      if (new Set(ranges.map(({ family }) => family)).size === ranges.length) return ranges;
      throw new RangeError('expected at most one IPv4 and one IPv6 range');
    }),

  /** A value of your own type. The default is parsed too. */
  custom: <T>(type: string, fallback: string, help: string, parse: (text: string) => T): Flag<T> =>
    single(type, parse(fallback), help, parse, fallback),

  /** Accepts a flag so that an existing command line works, and says why it does nothing. */
  ignored: <T>(accepted: Flag<T>): Flag<T> => ({ ...accepted, noEffect: accepted.help }),
};
