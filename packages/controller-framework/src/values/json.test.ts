import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseJson, RawJson, stringifyJson, stringifyLikeGo } from './json.js';

fc.configureGlobal({ seed: 1, numRuns: 300 });

describe('JSON', () => {
  it('keeps any integer, and leaves digits in strings alone', () => {
    fc.assert(
      fc.property(fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n }), (number) => {
        const text = `{"n":[${number.toString()}],"s":"x:${number.toString()}"}`;
        expect(stringifyJson(parseJson(text))).toBe(text);
      }),
    );
  });

  it("can be written with Go's order and escapes", () => {
    expect(stringifyLikeGo({ b: '<a&b>\u2028', 9: 1, 10: [true], A: undefined })).toBe(
      '{"10":[true],"9":1,"b":"\\u003ca\\u0026b\\u003e\\u2028"}',
    );
  });

  it('can hold a part that is written byte for byte', () => {
    const text = '{"10":"\\u003c$&é","9":1}';
    expect(stringifyJson({ data: new RawJson(text), never: 2n ** 62n })).toBe(
      `{"data":${text},"never":4611686018427387904}`,
    );
  });
});
