import { expect, it } from 'vitest';
import { compareInt64, greatest, least } from './numbers.js';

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
