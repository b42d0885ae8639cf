import fc from 'fast-check';
import { expect, it } from 'vitest';
import { RawJson, stringifyJson, stringifyLikeGo } from './stringify.js';

it("can write with Go's order and escapes", () => {
  expect(stringifyLikeGo({ b: '<a&b>\u2028', 9: 1, 10: [true], A: undefined, '<': null })).toBe(
    '{"10":[true],"9":1,"\\u003c":null,"b":"\\u003ca\\u0026b\\u003e\\u2028"}',
  );
});

it('can hold a part that is written byte for byte', () => {
  const text = '{"10":"\\u003c$&é","9":1}';
  expect(stringifyJson({ data: new RawJson(text) })).toBe(`{"data":${text}}`);
  expect(stringifyJson({ data: new RawJson(text), never: 2n ** 62n })).toBe(
    `{"data":${text},"never":4611686018427387904}`,
  );
});

it("writes the rest of a value with a bigint just as JSON's own function would", () => {
  const odd = { date: new Date(0), none: undefined, list: [undefined, NaN], toJSON: 1, f: () => 1 };
  fc.assert(
    fc.property(fc.jsonValue(), fc.nat(3), (value, indent) => {
      expect(stringifyJson([1n, value, odd], indent)).toBe(
        JSON.stringify([1, value, odd], undefined, indent),
      );
    }),
    { seed: 1, numRuns: 300 },
  );
  expect(stringifyJson(undefined)).toBeUndefined();
});

it('refuses a cycle, but not a part that is there twice', () => {
  const list: unknown[] = [1n];
  expect(stringifyJson([list, list])).toBe('[[1],[1]]');
  list.push(list);
  expect(() => stringifyJson(list)).toThrow('contains itself');
});
