import { expect, it } from 'vitest';
import { compareInt64, greatest, least, parseCount, parseInt32 } from './numbers.js';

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

it.each([
  ['+07', 7, 7],
  ['-0', 0, 0],
  ['-1', -1, undefined],
  ['2147483647', 2 ** 31 - 1, 2 ** 31 - 1],
  ['2147483648', undefined, undefined],
  ['-2147483648', -(2 ** 31), undefined],
  ['-2147483649', undefined, undefined],
  ['1e3', undefined, undefined],
])('reads %s as the int32 %s, and as the count %s', (text, ...values) => {
  expect([parseInt32(text), parseCount(text)]).toEqual(values);
});
