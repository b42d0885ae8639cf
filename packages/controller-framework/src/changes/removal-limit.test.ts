import { expect, it } from 'vitest';
import { RemovalLimit } from './removal-limit.js';

const waitOf = (place: ReturnType<RemovalLimit['take']>) => ('waitMs' in place ? place.waitMs : 0);

it.each([
  ['admits up to the count', 2, [0, 10, 20], [0, 0, 80]],
  ['frees a place exactly one period after it was taken', 1, [0, 99, 100], [0, 1, 0]],
  ['slides, and does not start anew each period', 2, [0, 90, 100, 110], [0, 0, 0, 80]],
  ['does not count what it refused', 1, [0, 50, 60, 100], [0, 50, 40, 0]],
  ['admits nothing with a count of 0', 0, [0, 500], [100, 100]],
])('%s', (_, count, times, waits) => {
  const limit = new RemovalLimit({ count, periodMs: 100 });
  expect(times.map((now) => waitOf(limit.take(now)))).toEqual(waits);
});

it('takes back only the place of the removal that failed', () => {
  const limit = new RemovalLimit({ count: 2, periodMs: 100 });
  limit.take(0);
  const second = limit.take(10);
  if ('giveBack' in second) second.giveBack();
  expect([20, 30].map((now) => waitOf(limit.take(now)))).toEqual([0, 70]);
});
