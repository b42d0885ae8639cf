import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Quantity } from './quantity.js';

it.each([
  ['1.5Gi', '1536Mi'],
  ['0.5', '500m'],
  ['1000m', '1'],
  ['1024Ki', '1Mi'],
  ['1Ki', '1Ki'],
  ['-1Ki', '-1Ki'],
  ['1.1Ki', '1126400m'],
  ['12e6', '12e6'],
  ['15E+2', '1500'],
  ['1e-3', '1e-3'],
  ['1e100', '10e99'],
  ['1000000', '1M'],
  ['9e999', '9e999'],
  ['2e1000', '10e999'],
  ['-1e2147483647', '-10e999'],
  ['0e2147483647', '0'],
  ['1e-2147483647', '1e-9'],
  [`${'0'.repeat(2000)}1`, '1'],
  ['1'.repeat(300), '1'.repeat(300)],
  [`${'9'.repeat(2000)}Ki`, '9223372036854775807'],
  ['+2048', '2048'],
  ['0.0000000001', '1n'],
  ['-0.0000000001', '-1n'],
  ['9007199254740993', '9007199254740993'],
  ['10E', '10E'],
  ['8Ei', '9223372036854775807'],
  ['0.5Ki', '512'],
  ['-0', '0'],
  [1500, '1500'],
])('writes %s as %s', (text, canonical) => {
  expect(JSON.stringify(Quantity.parse(text))).toBe(`"${canonical}"`);
});

it.each(Object.entries({ n: 0, u: 3, m: 6, k: 12, M: 15, G: 18, T: 21, P: 24, E: 27 }))(
  'counts 1%s as 10^%i billionths',
  (suffix, power) => {
    expect(Quantity.parse(`1${suffix}`).nanos).toBe(10n ** BigInt(power));
  },
);

it.each(Object.entries({ Ki: 10, Mi: 20, Gi: 30, Ti: 40, Pi: 50, Ei: 60 }))(
  'counts 1%s as 2^%i',
  (suffix, power) => {
    expect(Quantity.parse(`1${suffix}`).units).toBe(2n ** BigInt(power));
  },
);

it.each(['', 'Gi', '1gi', '1K', '1 Gi', '1.2.3', '1e'])('refuses %j', (text) => {
  expect(() => Quantity.parse(text)).toThrow('is not a quantity');
});

it.each([
  ['2', 2n, 2000n],
  ['1000000001n', 2n, 1001n],
  ['-1000000001n', -2n, -1001n],
  ['-2', -2n, -2000n],
  ['0', 0n, 0n],
])('rounds %s away from zero', (text, units, millis) => {
  expect(Quantity.parse(text)).toMatchObject({ units, millis });
});

it.each([
  [Quantity.zero, '0', 'DecimalSI'],
  [Quantity.of(2000), '2k', 'DecimalSI'],
  [Quantity.ofMillis(1500), '1500m', 'DecimalSI'],
  [Quantity.of(2000, 'BinarySI'), '2000', 'BinarySI'],
  [Quantity.of(1000, 'BinarySI'), '1k', 'BinarySI'],
  [Quantity.of(-1000, 'BinarySI'), '-1k', 'BinarySI'],
])('writes the number %s', (quantity, text, format) => {
  expect([quantity.toString(), quantity.format]).toEqual([text, format]);
});

it.each([
  ['2Ki', '1024', '3Ki', '1Ki', 1],
  ['1024', '2Ki', '3072', '-1024', -1],
  ['0', '1Ki', '1Ki', '-1Ki', -1],
  ['1', '1000m', '2', '0', 0],
])('adds, subtracts and compares %s and %s', (one, other, ...results) => {
  const [a, b] = [Quantity.parse(one), Quantity.parse(other)];
  expect([a.plus(b).toString(), a.minus(b).toString(), a.compare(b)]).toEqual(results);
});

it('adds exactly', () => {
  const sum = (a: bigint, b: bigint) => Quantity.ofMillis(a).plus(Quantity.ofMillis(b)).toString();
  fc.assert(
    fc.property(fc.bigInt(), fc.bigInt(), (a, b) => Quantity.parse(sum(a, b)).millis === a + b),
    { seed: 1, numRuns: 300 },
  );
});
