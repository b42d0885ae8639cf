import { expect, it } from 'vitest';
import { FakeClock } from '../testing/fake-clock.js';
import { SeriesTracker } from './event-series.js';
import type { Occurrence } from './events.js';

it('counts repeated events, combines similar ones, and mutes a noisy object for a while', () => {
  const clock = new FakeClock(0);
  const tracker = new SeriesTracker(clock);
  const record = (message: string) =>
    tracker.record({ type: 'Normal', target: { name: 'a' }, reason: 'Made', message });
  expect(record('pod 0')).toBe(record('pod 0'));
  const series = Array.from({ length: 30 }, (_, number) => record(`pod ${number + 1}`));
  expect(series[7]).toMatchObject({ count: 1, latest: { message: 'pod 8' } });
  expect(series[8]).toMatchObject({
    count: 22,
    latest: { message: '(combined from similar events): pod 30' },
  });
  expect(series.indexOf(undefined)).toBe(23);
  clock.advance(5 * 60_000);
  expect([record('pod 0')?.count, record('pod 0')]).toEqual([3, undefined]);
});

const target = { kind: 'Pod', namespace: 'ns', name: 'a', uid: '1' };
const event: Occurrence = { type: 'Warning', target, reason: 'Failed', message: '' };

it.each<[string, Partial<Occurrence>, number, number]>([
  ['ten minutes later', {}, 600_000, 2],
  ['after more than ten minutes', {}, 600_001, 1],
  ['on a newer version', { target: { ...target, resourceVersion: '2' } }, 0, 2],
  ['on a new object of that name', { target: { ...target, uid: '2' } }, 0, 1],
  ['of another type', { type: 'Normal' }, 0, 1],
  ['with another reason', { reason: 'Refused' }, 0, 1],
  ['with another message', { message: 'again' }, 0, 1],
])('the count of a second event %s', (_, change, laterMs, count) => {
  const clock = new FakeClock(5000);
  const tracker = new SeriesTracker(clock);
  tracker.record(event);
  clock.advance(laterMs);
  expect(tracker.record({ ...event, ...change })).toMatchObject({
    count,
    firstAt: count === 1 ? 5000 + laterMs : 5000,
    lastAt: 5000 + laterMs,
  });
});

it.each(['Normal', 'Warning'] as const)(
  'forgets the %s events of an object that is gone',
  (type) => {
    const tracker = new SeriesTracker(new FakeClock(0));
    tracker.record({ ...event, type });
    tracker.forget(target);
    expect(tracker.record({ ...event, type })?.count).toBe(1);
  },
);
