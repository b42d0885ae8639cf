import fc from 'fast-check';
import { expect, it } from 'vitest';
import { isRecord, parseJson } from './json.js';
import { stringifyJson } from './stringify.js';

it('keeps any integer, and leaves digits in strings alone', () => {
  fc.assert(
    fc.property(fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n }), (number) => {
      const text = `{"n":[${number.toString()}],"s":"x:${number.toString()}"}`;
      expect(stringifyJson(parseJson(text))).toBe(text);
    }),
    { seed: 1, numRuns: 300 },
  );
});

it.each<[string, unknown]>([
  ['9007199254740991', 9007199254740991],
  ['9007199254740992', 9007199254740992n],
  ['-9007199254740993', -9007199254740993n],
  ['[1e300, 12345678901234567890.5, 7, true, null]', [1e300, 1.2345678901234567e19, 7, true, null]],
  ['["\\"", 9007199254740993, "9007199254740993"]', ['"', 9007199254740993n, '9007199254740993']],
  ['["\\\\",9007199254740993]', ['\\', 9007199254740993n]],
  ['{"__proto__":9007199254740993}', Object.fromEntries([['__proto__', 9007199254740993n]])],
])('reads %s', (text, value) => {
  expect(parseJson(text)).toEqual(value);
});

it('reads and writes values nested deeper than the API server allows', () => {
  const text = `${'{"a":['.repeat(10_000)}9007199254740993${']}'.repeat(10_000)}`;
  expect(stringifyJson(parseJson(text))).toBe(text);
});

it('takes only a map for a record', () => {
  expect([{}, [], null, 'a'].map(isRecord)).toEqual([true, false, false, false]);
});
