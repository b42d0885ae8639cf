import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { systemClock } from '../support/clock.js';
import { FakeClock } from '../testing/fake-clock.js';
import { foldingBursts } from './burst-folding.js';
import { SeriesTracker } from './event-series.js';
import { WorkQueue } from './queue.js';

describe('the queue', () => {
  const clock = new FakeClock(0);
  const drain = (queue: WorkQueue): string[] => {
    const taken = queue.take();
    return taken ? [taken.key, ...drain(queue)] : [];
  };

  it('merges duplicates, in the order of first arrival', () => {
    const queue = new WorkQueue(clock, () => undefined);
    for (const key of ['a', 'b', 'a', 'c']) queue.add(key);
    expect(drain(queue)).toEqual(['a', 'b', 'c']);
  });

  it('holds a key that is added while it runs until it is done', () => {
    const queue = new WorkQueue(clock, () => undefined);
    queue.add('a');
    queue.take();
    queue.add('a');
    expect(drain(queue)).toEqual([]);
    queue.done('a');
    expect(drain(queue)).toEqual(['a']);
  });

  it('lets changes take turns with the backlog, and runs a key that is in both once', () => {
    const queue = new WorkQueue(clock, () => undefined);
    for (const key of ['a', 'b', 'c', 'd', 'e']) queue.addToBacklog(key);
    for (const key of ['x', 'd', 'y']) queue.add(key);
    queue.addToBacklog('x');
    expect([queue.depth, drain(queue)]).toEqual([7, ['x', 'a', 'd', 'b', 'y', 'c', 'e']]);
    queue.addToBacklog('a');
    queue.addToBacklog('f');
    expect(drain(queue)).toEqual(['f']);
    queue.done('a');
    expect(drain(queue)).toEqual(['a']);
  });

  it('runs a delayed key once, at the earliest time asked for', () => {
    const queue = new WorkQueue(clock, () => undefined);
    for (const delayMs of [30, 10, 20]) queue.add('a', delayMs);
    clock.advance(9);
    expect(drain(queue)).toEqual([]);
    clock.advance(1);
    expect(drain(queue)).toEqual(['a']);
    queue.done('a');
    clock.advance(100);
    expect(drain(queue)).toEqual([]);
  });
});

it('holds triggers back only during a burst, and for at most a second', () => {
  const clock = new FakeClock(0);
  const delays: unknown[] = [];
  const queue = foldingBursts({ add: (_key, delayMs) => delays.push(delayMs) }, clock);
  for (let trigger = 0; trigger < 500; trigger++) queue.add('a');
  clock.advance(5000);
  queue.add('a');
  expect([delays[19], delays[29], delays[499], delays[500]]).toEqual([0, 200, 1000, 0]);
});

it('waits longer than setTimeout can', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const yearMs = 365 * 86_400_000;
  const callback = vi.fn();
  systemClock.after(yearMs, callback);
  vi.advanceTimersByTime(yearMs - 1);
  expect(callback).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1);
  expect(callback).toHaveBeenCalledOnce();
});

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
  expect(record('pod 0')?.count).toBe(3);
});

it('keeps nothing of the events of an object that is gone', () => {
  const tracker = new SeriesTracker(new FakeClock(0));
  const event = { type: 'Warning', target: { name: 'a' }, reason: 'Failed', message: '' } as const;
  tracker.record(event);
  tracker.forget(event.target);
  expect(tracker.record(event)?.count).toBe(1);
});
