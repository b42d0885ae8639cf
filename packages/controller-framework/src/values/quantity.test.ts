import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Quantity } from './quantity.js';

fc.configureGlobal({ seed: 1, numRuns: 300 });

describe('a quantity', () => {
  it.each([
    ['1.5Gi', '1536Mi'],
    ['0.5', '500m'],
    ['1000m', '1'],
    ['1024Ki', '1Mi'],
    ['12e6', '12e6'],
    ['1000000', '1M'],
    ['0.0000000001', '1n'],
    ['9007199254740993', '9007199254740993'],
    ['0.5Ki', '512'],
    ['-0', '0'],
  ])('writes %s as %s', (text, canonical) => {
    expect(Quantity.parse(text).toString()).toBe(canonical);
  });

  it.each(['', 'Gi', '1gi', '1 Gi', '1.2.3', '1e', '1'.repeat(300)])('refuses %j', (text) => {
    expect(() => Quantity.parse(text)).toThrow('is not a quantity');
  });

  it('adds exactly', () => {
    fc.assert(
      fc.property(
        fc.bigInt(),
        fc.bigInt(),
        (a, b) =>
          Quantity.parse(Quantity.ofMillis(a).plus(Quantity.ofMillis(b)).toString()).millis ===
          a + b,
      ),
    );
  });
});
