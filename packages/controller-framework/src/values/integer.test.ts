import { expect, it } from 'vitest';
import { parseInt64 } from './integer.js';

it.each([
  ['0', 0n],
  ['+12', 12n],
  ['-012', -12n],
  [`${'0'.repeat(30)}7`, 7n],
  ['9223372036854775807', 2n ** 63n - 1n],
  ['-9223372036854775808', -(2n ** 63n)],
])('reads %s exactly', (text, value) => {
  expect(parseInt64(text)).toBe(value);
});

it.each([
  undefined,
  '',
  '-',
  ' 1',
  '1\n',
  '1.0',
  '1e3',
  '0x10',
  '1_0',
  '9223372036854775808',
  '-9223372036854775809',
])('takes %j for no number', (text) => {
  expect(parseInt64(text)).toBeUndefined();
});
