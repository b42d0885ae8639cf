import fc from 'fast-check';
import { expect, it } from 'vitest';
import { formatDuration, parseDuration } from './duration.js';

it.each([
  ['1m30s', 90_000],
  ['1.5h', 5_400_000],
  ['1.25s', 1250],
  ['-5ms', -5],
  ['+5ms', 5],
  ['0', 0],
  ['-0', 0],
  ['-0s', 0],
  ['.5s', 500],
  ['.25s', 250],
  ['1.s', 1000],
  ['1µs', 0.001],
  ['1μs1us1ns', 0.002001],
  ['2562047h', 2_562_047 * 3_600_000],
])('reads %s', (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});

it.each(['', '5', '1d', '1h junk', 's', '1H', '1h-5m', '2562048h', '9999999h'])(
  'refuses %j',
  (text) => {
    expect(() => parseDuration(text)).toThrow(JSON.stringify(text));
  },
);

it.each([
  [0, '0s'],
  [999, '999ms'],
  [1000, '1s'],
  [-1500, '-1.5s'],
  [60_000, '1m0s'],
  [3_600_000, '1h0m0s'],
  [90_061_000, '25h1m1s'],
])('writes %i ms as %s', (ms, text) => {
  expect(formatDuration(ms)).toBe(text);
});

it('reads what it wrote', () => {
  fc.assert(
    fc.property(fc.integer(), (ms) => parseDuration(formatDuration(ms)) === ms),
    { seed: 1, numRuns: 300 },
  );
});
