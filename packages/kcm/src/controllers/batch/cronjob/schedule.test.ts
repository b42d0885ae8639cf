import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type Calendar, parseSchedule } from './grammar.js';
import { nextRun } from './next-run.js';
import { zoneNamed } from './zone.js';

const parse = (text: string, zone = 'UTC') => parseSchedule(text, zoneNamed(zone));

function runs(text: string, from: string, zone?: string) {
  const schedule = parse(text, zone);
  const first = nextRun(schedule, Date.parse(`${from}Z`));
  return [first, nextRun(schedule, first)]
    .map((time) => new Date(time).toISOString().slice(0, 16))
    .join(' ');
}

describe('a schedule', () => {
  // 1 January 2025 is a Wednesday.
  it.each([
    ['5/15 * * * *', '2025-01-01T00:05 2025-01-01T00:20'],
    ['*/90 * * * *', '2025-01-01T01:00 2025-01-01T02:00'],
    ['0-30/30,20 * * * *', '2025-01-01T00:20 2025-01-01T00:30'],
    ['0 0 */1 * 1', '2025-01-06T00:00 2025-01-13T00:00'],
    ['0 0 */9 * mon', '2025-01-06T00:00 2025-01-10T00:00'],
    ['\ufeff 0\t0 ? Feb SUN\r\n', '2025-02-02T00:00 2025-02-09T00:00'],
    ['0 0 29 2 *', '2028-02-29T00:00 2032-02-29T00:00'],
    ['@yearly', '2026-01-01T00:00 2027-01-01T00:00'],
    ['@annually', '2026-01-01T00:00 2027-01-01T00:00'],
    ['@monthly', '2025-02-01T00:00 2025-03-01T00:00'],
    ['@weekly', '2025-01-05T00:00 2025-01-12T00:00'],
    ['59 23 31 12 *', '2025-12-31T23:59 2026-12-31T23:59'],
    ['@midnight', '2025-01-02T00:00 2025-01-03T00:00'],
    ['@every 1h30m', '2025-01-01T01:30 2025-01-01T03:00'],
    ['CRON_TZ=Asia/Kathmandu @daily', '2025-01-01T18:15 2025-01-02T18:15'],
  ])('%j runs at %s', (text, expected) => {
    expect(runs(text, '2025-01-01T00:00')).toBe(expected);
  });

  it('skips a time that daylight saving skips, and repeats one that it repeats', () => {
    expect(runs('30 2 * * *', '2025-03-08T00:00', 'America/New_York')).toBe(
      '2025-03-08T07:30 2025-03-10T06:30',
    );
    expect(runs('30 1 * * *', '2025-11-02T00:00', 'America/New_York')).toBe(
      '2025-11-02T05:30 2025-11-02T06:30',
    );
  });

  it.each(['0 0 30 2 *', ', * * * *'])('%j never runs', (text) => {
    expect(nextRun(parse(text), 0)).toBe(Infinity);
  });

  it.each([
    ['', 'five fields'],
    ['* * * * * *', 'five fields'],
    ['* * * * 7', 'day of the week must be from 0 to 6'],
    ['* * L * *', 'day of the month must be'],
    ['*/0 * * * *', 'step for the minute'],
    ['60 * * * *', 'minute must be from 0 to 59'],
    ['* * 0 * *', 'from 1 to 31'],
    ['5-1 * * * *', 'backwards'],
    ['@every 1d', 'not a duration'],
    ['TZ=Mars/Olympus * * * * *', 'not a time zone'],
    ['1,'.repeat(3000), 'expected five fields'],
  ])('is refused with its cause (%#)', (text, cause) => {
    expect(() => parse(text)).toThrow(cause);
  });

  it('is either refused clearly or has a later run, whatever the text', () => {
    const piece = fc.constantFrom(
      ...'* * * 1 2 5 0 31 99999999999999999999 ? / - , + jan mon @every 1h TZ= é __proto__'.split(
        ' ',
      ),
    );
    const word = fc.oneof(
      fc.constantFrom('*', '2', '1-5'),
      fc.array(piece, { minLength: 1, maxLength: 3 }).map((all) => all.join('')),
    );
    const words = (minLength: number) =>
      fc.array(word, { minLength, maxLength: 5 }).map((all) => all.join(' '));
    let accepted = 0;
    fc.assert(
      fc.property(fc.oneof(words(5), words(1), fc.string({ unit: 'binary' })), (text) => {
        let schedule;
        try {
          schedule = parse(text);
        } catch (error) {
          return error instanceof SyntaxError || error instanceof RangeError;
        }
        accepted++;
        return nextRun(schedule, 1.7e12) > 1.7e12;
      }),
      { seed: 1, numRuns: 3000 },
    );
    expect(accepted).toBeGreaterThan(50);
  });

  it('finds what a walk through every quarter of an hour finds, around changes of the clocks', () => {
    const changes = fc.constantFrom(
      ['America/New_York', '2025-03-09'],
      ['Europe/Berlin', '2025-10-26'],
      ['Australia/Lord_Howe', '2025-04-05'],
      ['America/Santiago', '2025-09-07'],
    );
    fc.assert(
      fc.property(
        changes,
        fc.nat(3),
        fc.nat(4),
        fc.integer({ min: -96, max: 96 }),
        ([name, day], quarter, hour, shift) => {
          const schedule = parse(`${quarter * 15} ${hour} * * *`, name) as Calendar;
          const from = Date.parse(day) + shift * 900_000;
          let expected = from + 900_000;
          while (
            (expected + schedule.zone(expected)) % 86_400_000 !==
            (hour * 4 + quarter) * 900_000
          )
            expected += 900_000;
          expect(nextRun(schedule, from)).toBe(expected);
        },
      ),
      { seed: 1, numRuns: 200 },
    );
  });
});
