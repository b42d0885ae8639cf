import type { Calendar, Schedule } from './grammar.js';
import type { Zone } from './zone.js';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;
/** No zone changes its clocks and changes them back within this time. */
const PROBE_MS = 7 * DAY_MS;
const YEARS_SEARCHED = 5;

/**
 * The first run after this instant, or Infinity. It goes by what the zone's clocks show, so a time
 * that daylight saving skips has no run, and one that it repeats has two.
 */
export function nextRun(schedule: Schedule, after: number): number {
  if ('everyMs' in schedule) return roundDown(after, 1000) + schedule.everyMs;
  const end = Date.UTC(new Date(after).getUTCFullYear() + YEARS_SEARCHED + 1, 0);
  for (let from = roundDown(after, MINUTE_MS) + MINUTE_MS; from < end;) {
    const offset = schedule.zone(from);
    const run = firstMatch(schedule, from + offset, end) - offset;
    // Even with no match, the clocks might yet be set back over one.
    const change = clockChange(schedule.zone, from, run === Infinity ? from + DAY_MS : run);
    if (change === undefined) return run;
    from = change;
  }
  return Infinity;
}

/** The last run up to `now`, given an earlier one. There can be a year of minutes between them. */
export function latestRun(schedule: Schedule, known: number, now: number): number {
  if ('everyMs' in schedule) return known + roundDown(now - known, schedule.everyMs);
  let latest = known;
  // No run lies after `end` and up to now.
  for (let end = now; end - latest >= MINUTE_MS;) {
    const middle = Math.floor((latest + end) / 2);
    const run = nextRun(schedule, middle);
    if (run <= now) latest = run;
    else end = middle;
  }
  return latest;
}

/** Both the argument and the result are clock readings, written as if they were UTC. */
function firstMatch(calendar: Calendar, from: number, end: number): number {
  for (let reading = from; reading < end;) {
    const date = new Date(reading);
    if (!matchesDate(calendar, date)) reading = roundDown(reading, DAY_MS) + DAY_MS;
    else if (!calendar.hour.values.has(date.getUTCHours()))
      reading = roundDown(reading, HOUR_MS) + HOUR_MS;
    else if (calendar.minute.values.has(date.getUTCMinutes())) return reading;
    else if (calendar.minute.values.size === 0) break;
    else reading += MINUTE_MS;
  }
  return Infinity;
}

function matchesDate({ day, month, weekday }: Calendar, date: Date): boolean {
  if (!month.values.has(date.getUTCMonth() + 1)) return false;
  const [byDay, byWeekday] = [
    day.values.has(date.getUTCDate()),
    weekday.values.has(date.getUTCDay()),
  ];
  return day.isWildcard || weekday.isWildcard ? byDay && byWeekday : byDay || byWeekday;
}

/** The first minute up to `until` at which the offset is another than at `from`. */
function clockChange(zone: Zone, from: number, until: number): number | undefined {
  const offset = zone(from);
  for (let low = from; low < until; low += PROBE_MS) {
    let high = Math.min(low + PROBE_MS, until);
    if (zone(high) === offset) continue;
    while (high - low > MINUTE_MS) {
      const middle = roundDown((low + high) / 2, MINUTE_MS);
      if (zone(middle) === offset) low = middle;
      else high = middle;
    }
    return high;
  }
  return undefined;
}

function roundDown(ms: number, unit: number): number {
  return Math.floor(ms / unit) * unit;
}
