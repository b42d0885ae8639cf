import { expect, it } from 'vitest';
import { compareInt64, greatest, least } from './bounds.js';
import { resolveCount } from './int-or-percent.js';
import { requeueAt } from './requeue-at.js';

it.each([
  ['no number', [], Infinity, -Infinity],
  [
    'more numbers than fit on the stack',
    Array.from({ length: 200_000 }, (_, at) => at),
    0,
    199_999,
  ],
])('finds the ends of %s', (_, numbers, ...ends) => {
  expect([least(numbers), greatest(numbers)]).toEqual(ends);
});

it('orders numbers among bigints', () => {
  expect([2n ** 62n + 1n, 3, 2n ** 62n].sort(compareInt64)).toEqual([3, 2n ** 62n, 2n ** 62n + 1n]);
});

it('takes a percentage of any length', () => {
  const surge = `${'9'.repeat(400)}%`;
  expect([0, 100].map((total) => resolveCount(surge, total, Math.ceil))).toEqual([0, 2 ** 31 - 1]);
});

it('does not requeue for a date that cannot be read', () => {
  expect([requeueAt(0, NaN), requeueAt(0, NaN, 5)]).toEqual([undefined, { afterMs: 5 }]);
});
