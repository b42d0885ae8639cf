import { expect, it } from 'vitest';
import { FakeClock } from '../testing/fake-clock.js';
import { foldingBursts } from './burst-folding.js';

it.each([
  [19, 0, undefined, 0],
  [29, 0, undefined, 200],
  [29, 0, 300, 300],
  [499, 0, undefined, 1000],
  [499, 1000, undefined, 1000],
  [500, 5000, undefined, 0],
])(
  'after %i triggers and %i ms, holds one that asks for %s back by %i ms',
  (earlier, pauseMs, askedMs, heldMs) => {
    const clock = new FakeClock(0);
    const delays: unknown[] = [];
    const queue = foldingBursts({ add: (_key, delayMs) => delays.push(delayMs) }, clock);
    for (let trigger = 0; trigger < earlier; trigger++) queue.add('other');
    clock.advance(pauseMs);
    queue.add('a', askedMs);
    expect(delays.at(-1)).toBe(heldMs);
  },
);

it.each([
  ['few changes delay nothing', 8, 'a', 0],
  ['a trickle spaces the runs of one key', 18, 'a', 900],
  ['a trickle delays no key that has been quiet', 18, 'b', 0],
])('%s', (_name, perSecond, key, heldMs) => {
  const clock = new FakeClock(0);
  const delays: unknown[] = [];
  const queue = foldingBursts({ add: (_key, delayMs) => delays.push(delayMs) }, clock);
  for (let trigger = 0; trigger < 30 * perSecond; trigger++) {
    clock.advance(1000 / perSecond);
    queue.add(`other-${trigger}`);
  }
  queue.add('a');
  clock.advance(100);
  queue.add(key);
  expect(delays.at(-1)).toBeCloseTo(heldMs);
});

it('lets a key that is triggered without pause run once a second', () => {
  const clock = new FakeClock(0);
  const runs = new Set<number>();
  const note = (_key: string, delayMs = 0) => runs.add(Math.round(clock.monotonic() + delayMs));
  const queue = foldingBursts({ add: note }, clock);
  for (let trigger = 0; trigger < 1000; trigger++) {
    clock.advance(60);
    queue.add('a');
  }
  const [before = NaN, last = NaN] = [...runs].slice(-2);
  expect(last - before).toBe(1000);
});

it('holds no urgent key back, however many came before', () => {
  const delays: unknown[] = [];
  const queue = foldingBursts({ add: (_key, delayMs) => delays.push(delayMs) }, new FakeClock(0));
  for (let trigger = 0; trigger < 500; trigger++) queue.add('a');
  queue.add('a', 0, { urgent: true });
  queue.add('a', 30, { urgent: true });
  expect(delays.slice(-3)).toEqual([1000, 0, 30]);
});
