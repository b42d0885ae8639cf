// Timestamps and durations, both in nanoseconds.
import { parseDuration } from '@outtree/controller-framework';
import { Boxed, fail, type Functions, int, type Value } from './values.js';

type Duration = Boxed<bigint>;
/** It is printed with the offset that it was written with. */
type Timestamp = Boxed<{ readonly nanos: bigint; readonly offset: string }>;

const [MILLI, SECOND] = [1_000_000n, 1_000_000_000n];
const DAY_MS = 86_400_000;
const [EARLIEST_MS, LATEST_MS] = [Date.parse('0001-01-01'), Date.parse('9999-12-31') + DAY_MS];
const RFC_3339 = /^(.{10})T((?:[01]\d|2[0-3]):\d\d:\d\d)(?:[.,](\d+))?(Z|[+-]\d\d:\d\d)$/;

function duration(nanos: bigint): Duration {
  return new Boxed('duration', int(nanos));
}

function timestamp(nanos: bigint, offset = 'Z'): Timestamp {
  const ms = floorDivide(nanos, MILLI);
  if (ms < EARLIEST_MS || ms >= LATEST_MS) return fail('a timestamp overflows');
  return new Boxed('timestamp', { nanos, offset }, nanos);
}

function floorDivide(value: bigint, divisor: bigint): bigint {
  return value / divisor - (value % divisor < 0n ? 1n : 0n);
}

export function isDate(text: string): boolean {
  const ms = Date.parse(text);
  return !Number.isNaN(ms) && new Date(ms).toISOString() === `${text}T00:00:00.000Z`;
}

export function parseTimestamp(text: string): Timestamp {
  const [, date = '', time = '', fraction = '', offset = ''] = RFC_3339.exec(text) ?? [];
  const ms = Date.parse(`${date}T${time}${offset}`);
  if (!isDate(date) || Number.isNaN(ms)) return fail(`${JSON.stringify(text)} is not a timestamp`);
  const nanos = BigInt(ms) * MILLI + BigInt(fraction.slice(0, 9).padEnd(9, '0'));
  return timestamp(nanos, offset.endsWith('00:00') ? 'Z' : offset);
}

/** `sign` is -1 for a difference. */
export function sumOfTimes(a: Boxed, b: Boxed, sign: bigint): Value {
  const nanos = (a.identity as bigint) + sign * (b.identity as bigint);
  if (a.type === b.type) return duration(nanos);
  return timestamp(nanos, ((a.type === 'timestamp' ? a : b) as Timestamp).value.offset);
}

/** A date whose UTC fields are the wall clock's in a zone such as `-08:00` or `Europe/Paris`. */
function wallClock({ value: { nanos } }: Timestamp, zone = 'Z'): Date {
  const ms = Number(floorDivide(nanos, MILLI));
  const offset =
    zone === 'Z' || /^[+-]?\d+:\d+$/.test(zone)
      ? zone
      : new Date(ms)
          .toLocaleString('en', { timeZone: zone, timeZoneName: 'longOffset' })
          .replace(/.*GMT/, '');
  const [hours = 0, minutes = 0, seconds = 0] = offset.match(/\d+/g)?.map(Number) ?? [];
  return new Date(
    ms + (offset.startsWith('-') ? -1000 : 1000) * (hours * 3600 + minutes * 60 + seconds),
  );
}

function fractionOf(nanos: bigint): string {
  return `.${String(nanos).padStart(9, '0')}`.replace(/\.?0*$/, '');
}

const field = (read: (date: Date) => number) => (time: Timestamp, zone?: string) =>
  BigInt(read(wallClock(time, zone)));
const total =
  (unit: bigint) =>
  ({ value }: Duration) =>
    value / unit;
const difference = (a: Boxed, b: Boxed): Value => sumOfTimes(a, b, -1n);

export const TIMES: Functions = {
  duration(text: Duration | string) {
    if (typeof text !== 'string') return text;
    const ms = parseDuration(text);
    return duration(BigInt(Math.trunc(ms)) * MILLI + BigInt(Math.round((ms % 1) * 1e6)));
  },
  'duration _-_': difference,
  'duration string'({ value }: Duration) {
    const size = value < 0n ? -value : value;
    return `${value < 0n ? '-' : ''}${String(size / SECOND)}${fractionOf(size % SECOND)}s`;
  },
  'duration getHours': total(3600n * SECOND),
  'duration getMinutes': total(60n * SECOND),
  'duration getSeconds': total(SECOND),
  'duration getMilliseconds': total(MILLI),

  timestamp: (time: Timestamp) => time,
  'string timestamp': parseTimestamp,
  'int timestamp': (seconds: bigint) => timestamp(seconds * SECOND),
  'timestamp _-_': difference,
  'timestamp int': ({ value }: Timestamp) => floorDivide(value.nanos, SECOND),
  'timestamp string'(time: Timestamp) {
    const { nanos, offset } = time.value;
    const fraction = fractionOf(nanos - floorDivide(nanos, SECOND) * SECOND);
    return wallClock(time, offset).toISOString().slice(0, 19) + fraction + offset;
  },
  getFullYear: field((date) => date.getUTCFullYear()),
  getMonth: field((date) => date.getUTCMonth()),
  getDate: field((date) => date.getUTCDate()),
  getDayOfMonth: field((date) => date.getUTCDate() - 1),
  getDayOfWeek: field((date) => date.getUTCDay()),
  getDayOfYear: field((date) => (date.getTime() - new Date(date).setUTCMonth(0, 1)) / DAY_MS),
  getHours: field((date) => date.getUTCHours()),
  getMinutes: field((date) => date.getUTCMinutes()),
  getSeconds: field((date) => date.getUTCSeconds()),
  getMilliseconds: field((date) => date.getUTCMilliseconds()),
};
