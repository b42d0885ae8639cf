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
