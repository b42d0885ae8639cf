import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { FakeClock } from '../testing/fake-clock.js';
import { RateLimiter } from './rate-limiter.js';

it('lets a burst through, and then keeps to the rate', async () => {
  const clock = new FakeClock(0);
  const limiter = new RateLimiter({ perSecond: 10, burst: 3 }, clock);
  let passed = 0;
  for (let caller = 0; caller < 8; caller++)
    void limiter.take(new AbortController().signal).then(() => passed++);
  const counts = [];
  for (const ms of [0, 99, 1, 200, 1000]) {
    clock.advance(ms);
    await nextTurn();
    counts.push(passed);
  }
  expect(counts).toEqual([3, 3, 4, 6, 8]);
});

it.each([
  ['saves no more than its burst', 10, 60_000, 3],
  ['earns a token in each period', 10, 250, 2],
  ['has no limit at a rate of zero', 0, 0, 9],
  ['has no limit at a negative rate', -1, 0, 9],
])('once drained, %s', (_, perSecond, idleMs, granted) => {
  const clock = new FakeClock(0);
  const limiter = new RateLimiter({ perSecond, burst: 3 }, clock);
  const tryNine = () => Array.from({ length: 9 }).filter(() => limiter.tryTake()).length;
  clock.advance(1000);
  tryNine();
  clock.advance(idleMs);
  expect(tryNine()).toBe(granted);
});

it('tells each caller how long it waited', async () => {
  const clock = new FakeClock(0);
  const limiter = new RateLimiter({ perSecond: 10, burst: 1 }, clock);
  const waits = [1, 2, 3].map(() => limiter.take(new AbortController().signal));
  clock.advance(200);
  expect(await Promise.all(waits)).toEqual([0, 100, 200]);
});
