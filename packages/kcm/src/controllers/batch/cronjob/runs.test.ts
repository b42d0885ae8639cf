import { describe, expect, it } from 'vitest';
import { holding } from '../../../../test/jobs.js';
import { ago, DELETING, namesOf, NOW, sample } from '../../../../test/samples.js';
import { parseSchedule } from './grammar.js';
import { beyondHistory, concurrencyOf, jobFor, lastSuccess, timingOf } from './runs.js';
import { zoneNamed } from './zone.js';

const MINUTE = 60;
const cronJob = (spec = {}, status = {}) =>
  sample('cron', { creationTimestamp: ago(1e9) }, { spec, status });
const inMinutes = (minutes?: number) =>
  minutes === undefined ? undefined : NOW + minutes * 60_000;

it.each([
  // Minutes since the last run, and the deadline; then the minutes to the due and the next run.
  ['is not yet due', '30 * * * *', 30, undefined, undefined, 0, 30],
  ['is due this instant', '0 * * * *', 60, undefined, 0, 1, 60],
  ['is late', '50 * * * *', 70, undefined, -10, 1, 50],
  ['owes only the latest run', '50 * * * *', 250, undefined, -10, 4, 50],
  ['is within its deadline', '50 * * * *', 250, 601, -10, 1, 50],
  ['is past its deadline', '50 * * * *', 250, 600, undefined, 0, 50],
  ['has the longest deadline', '50 * * * *', 250, 2n ** 63n - 1n, -10, 4, 50],
  ['has uneven gaps', '10,50 * * * *', 130, undefined, -10, 3, 10],
  [
    'has a first gap that misleads, as upstream',
    '0,1 9 * * *',
    181,
    undefined,
    undefined,
    181,
    1260,
  ],
  ['runs at an interval', '@every 7m', 15, undefined, -1, 2, 6],
])(
  'at noon, a schedule that %s',
  (_, text, lastRun, startingDeadlineSeconds, due, missed, next) => {
    const cron = cronJob({ startingDeadlineSeconds }, { lastScheduleTime: ago(lastRun * MINUTE) });
    expect(timingOf(cron, parseSchedule(text, zoneNamed('UTC')), NOW)).toEqual({
      due: inMinutes(due),
      missed,
      next: inMinutes(next),
    });
  },
);

it('starts a run that has no successor in sight', () => {
  const leapDay = Date.parse('2096-02-29T00:00:00Z');
  const cron = cronJob({}, { lastScheduleTime: '2092-02-29T00:00:00Z' });
  expect(timingOf(cron, parseSchedule('0 0 29 2 *', zoneNamed('UTC')), leapDay)).toEqual({
    due: leapDay,
    missed: 1,
    next: Infinity,
  });
});

it('counts from its creation, and walks no further than it must through 30 years of minutes', () => {
  expect(timingOf(cronJob(), parseSchedule('* * * * *', zoneNamed('UTC')), NOW)).toEqual({
    due: NOW,
    missed: 16_666_667,
    next: inMinutes(1),
  });
});

it.each([
  ['Allow', ['last'], 'free'],
  ['Allow', ['last', 'this'], 'started'],
  ['Forbid', undefined, 'free'],
  ['Forbid', [], 'free'],
  ['Forbid', ['last'], 'forbidden'],
  ['Replace', ['last'], 'replacing'],
  ['Replace', ['this'], 'started'],
])('under %s, with %j active, this run is %s', (concurrencyPolicy, names, expected) => {
  const active = names?.map((name) => ({ name }));
  expect(concurrencyOf(cronJob({ concurrencyPolicy }, { active }), 'this')).toBe(expected);
});

it.each([
  [undefined, undefined, '2026-01-01T12:00:00Z'],
  ['Asia/Kathmandu', { labels: { a: 'b' }, annotations: { c: 'd' } }, '2026-01-01T17:45:00+05:45'],
  ['America/New_York', undefined, '2026-01-01T07:00:00-05:00'],
])('a Job in the zone %s is named for its minute', (timeZone, metadata, time) => {
  expect(
    jobFor(cronJob({ timeZone, jobTemplate: { metadata, spec: { parallelism: 2 } } }), NOW),
  ).toEqual({
    metadata: {
      namespace: 'default',
      name: 'cron-29454480',
      labels: metadata?.labels,
      annotations: {
        ...metadata?.annotations,
        'batch.kubernetes.io/cronjob-scheduled-timestamp': time,
      },
      ownerReferences: [{ name: 'cron', uid: 'cron', controller: true, blockOwnerDeletion: true }],
    },
    spec: { parallelism: 2 },
  });
});

describe('history', () => {
  const run = (name: string, type: string, age?: number, metadata = {}) =>
    sample(name, metadata, {
      status: { ...holding(type), startTime: age && ago(age), completionTime: age && ago(age - 1) },
    });
  const jobs = [
    run('b', 'Complete', 20),
    run('a', 'Complete', 10),
    run('c', 'Complete', 30),
    run('x', 'Failed', 5),
    run('running', 'Suspended', 2),
  ];

  it.each([
    ['keeps the newest of each outcome', jobs, 1, 1, ['b', 'c']],
    ['keeps none at zero', jobs, 3, 0, ['x']],
    ['keeps all without limits', jobs, undefined, undefined, []],
    [
      'takes a Job that never started for the newest',
      [run('a', 'Failed'), run('b', 'Failed', 1)],
      1,
      1,
      ['b'],
    ],
    ['goes by name between equals', [run('a', 'Failed', 1), run('b', 'Failed', 1)], 1, 1, ['a']],
    ['deletes none twice', [run('a', 'Failed', 1, DELETING)], 0, 0, []],
  ])('%s', (_, all, successfulJobsHistoryLimit, failedJobsHistoryLimit, names) => {
    expect(
      namesOf(beyondHistory(cronJob({ successfulJobsHistoryLimit, failedJobsHistoryLimit }), all)),
    ).toEqual(names);
  });

  it.each([
    [undefined, jobs, ago(9)],
    [ago(99), jobs, ago(9)],
    [ago(1), jobs, ago(1)],
    [undefined, [], undefined],
  ])('moves the last success on from %s, and never back', (lastSuccessfulTime, all, time) => {
    expect(lastSuccess(cronJob({}, { lastSuccessfulTime }), all)).toBe(time);
  });
});

it('finds the latest of half a year of missed runs in a few steps', () => {
  let lookups = 0;
  const schedule = parseSchedule('* * * 1-6 *', () => (lookups++, 0));
  const cron = cronJob({}, { lastScheduleTime: '2025-06-30T23:58:00Z' });
  const { due } = timingOf(cron, schedule, Date.parse('2026-06-29T12:00:30Z'));
  expect([due, lookups < 1000]).toEqual([Date.parse('2026-06-29T12:00:00Z'), true]);
});
