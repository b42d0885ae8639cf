import { lookup, parseDuration } from '@outtree/controller-framework';
import { type Zone, zoneNamed } from './zone.js';

/** What Go's durations can hold: about 292 years. */
const MAX_PERIOD_MS = 2 ** 63 / 1e6;

export interface Field {
  readonly values: ReadonlySet<number>;
  /** Written as `*` or `?`, with no step above 1. */
  readonly isWildcard: boolean;
}

export interface Calendar {
  readonly zone: Zone;
  readonly minute: Field;
  readonly hour: Field;
  readonly day: Field;
  readonly month: Field;
  readonly weekday: Field;
}

export type Schedule = Calendar | { readonly everyMs: number };

interface Unit {
  readonly name: string;
  readonly min: number;
  readonly max: number;
  readonly words?: readonly string[];
}

const MINUTE: Unit = { name: 'minute', min: 0, max: 59 };
const HOUR: Unit = { name: 'hour', min: 0, max: 23 };
const DAY: Unit = { name: 'day of the month', min: 1, max: 31 };
const MONTH: Unit = {
  name: 'month',
  min: 1,
  max: 12,
  words: 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' '),
};
const WEEKDAY: Unit = {
  name: 'day of the week',
  min: 0,
  max: 6,
  words: 'sun mon tue wed thu fri sat'.split(' '),
};

const SHORTHANDS = {
  '@yearly': '0 0 1 1 *',
  '@annually': '0 0 1 1 *',
  '@monthly': '0 0 1 * *',
  '@weekly': '0 0 * * 0',
  '@daily': '0 0 * * *',
  '@midnight': '0 0 * * *',
  '@hourly': '0 * * * *',
};

/** Reads a CronJob's schedule. A `TZ=` or `CRON_TZ=` before it wins over `zone`. */
export function parseSchedule(text: string, zone: Zone): Schedule {
  const words = text.split(/[\s\u0085]+/).filter(Boolean);
  const [, zoneName] = /^(?:CRON_)?TZ=(.*)/.exec(words[0] ?? '') ?? [];
  if (zoneName === undefined) return parseWords(words, zone);
  return parseWords(words.slice(1), zoneNamed(zoneName));
}

function parseWords(words: readonly string[], zone: Zone): Schedule {
  const [first = '', period = ''] = words;
  if (first.toLowerCase() === '@every' && words.length === 2) {
    const ms = parseDuration(period);
    if (ms > MAX_PERIOD_MS) throw new RangeError(`${period} is too long a period`);
    return { everyMs: Math.max(Math.floor(ms / 1000), 1) * 1000 };
  }
  const fields = lookup(SHORTHANDS, words.join(' ').toLowerCase())?.split(' ') ?? words;
  if (fields.length !== 5)
    throw new SyntaxError(
      `expected five fields, "@every <duration>" or one of ${Object.keys(SHORTHANDS).join(', ')}`,
    );
  const field = (position: number, unit: Unit): Field => parseField(fields[position] ?? '', unit);
  return {
    zone,
    minute: field(0, MINUTE),
    hour: field(1, HOUR),
    day: field(2, DAY),
    month: field(3, MONTH),
    weekday: field(4, WEEKDAY),
  };
}

function parseField(text: string, unit: Unit): Field {
  const values = new Set<number>();
  let isWildcard = false;
  for (const term of new Set(text.split(',').filter(Boolean))) {
    const {
      star,
      from = '',
      to,
      step,
    } = /^(?:(?<star>[*?])(?:-[^/]*)?|(?<from>[^/-]+)(?:-(?<to>[^/-]+))?)(?:\/(?<step>\+?\d+))?$/.exec(
      term,
    )?.groups ?? {};
    const stride = Number(step ?? 1);
    if ((!star && !from) || stride === 0)
      throw new SyntaxError(
        `${JSON.stringify(term)} is not a value, range or step for the ${unit.name}`,
      );
    const first = star ? unit.min : parseValue(from, unit);
    const openEnd = star || step ? unit.max : first;
    const last = to ? parseValue(to, unit) : openEnd;
    if (first > last) throw new RangeError(`the range ${term} of the ${unit.name} runs backwards`);
    for (let value = first; value <= last; value += stride) values.add(value);
    isWildcard ||= Boolean(star) && stride === 1;
  }
  return { values, isWildcard };
}

function parseValue(text: string, { name, min, max, words = [] }: Unit): number {
  const value = /^\+?\d+$/.test(text) ? Number(text) : min + words.indexOf(text.toLowerCase());
  if (value < min || value > max)
    throw new RangeError(`the ${name} must be from ${min} to ${max}, not ${JSON.stringify(text)}`);
  return value;
}
