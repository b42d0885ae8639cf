import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Cidr } from './cidr.js';
import { isEqual, isEquivalent } from './compare.js';
import { withCondition } from './condition.js';
import { formatDuration, parseDuration } from './duration.js';
import { parseJson, RawJson, stringifyJson, stringifyLikeGo } from './json.js';
import { applyMergePatch, mergePatchBetween } from './merge-patch.js';
import { Quantity } from './quantity.js';
import { formatSelector, matchesSelector, parseSelector } from './selector.js';

fc.configureGlobal({ seed: 1, numRuns: 300 });

describe('a duration', () => {
  it.each([
    ['1m30s', 90_000],
    ['1.5h', 5_400_000],
    ['-5ms', -5],
    ['0', 0],
    ['.5s', 500],
    ['1µs', 0.001],
  ])('reads %s', (text, ms) => {
    expect(parseDuration(text)).toBe(ms);
  });

  it.each(['', '5', '1d', '1h junk', 's', '1H', '9999999h'])('refuses %j', (text) => {
    expect(() => parseDuration(text)).toThrow(JSON.stringify(text));
  });

  it('survives being written', () => {
    fc.assert(fc.property(fc.integer(), (ms) => parseDuration(formatDuration(ms)) === ms));
  });
});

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

describe('a selector', () => {
  const labels = { app: 'web', size: '5' };

  it.each([
    ['', true],
    ['app=web', true],
    ['app != web', false],
    ['app in (db, web),!tier', true],
    ['tier notin (a)', true],
    ['size>4,size<6', true],
    ['constructor', false],
    ['!toString', true],
  ])('%j matches: %s', (text, matches) => {
    expect(matchesSelector(parseSelector(text), labels)).toBe(matches);
    expect(matchesSelector(parseSelector(formatSelector(parseSelector(text))), labels)).toBe(
      matches,
    );
  });

  it.each(['a=b,', 'a in b', '=b', 'a b'])('refuses %j', (text) => {
    expect(() => parseSelector(text)).toThrow('is not a label selector');
  });

  it('refuses to write a value that would add a term', () => {
    expect(() => formatSelector({ matchLabels: { app: 'web,tier=db' } })).toThrow(
      'is not a label key or value',
    );
  });
});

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

  it('counts empty as absent only when asked', () => {
    expect([
      isEquivalent({ a: [], b: {}, c: null }, {}),
      isEqual({ a: [] }, {}),
      isEquivalent({ a: 0 }, {}),
    ]).toEqual([true, false, false]);
  });

  it('is turned into other JSON by the merge patch between them', () => {
    const key = fc.constantFrom('a', 'b', '__proto__', 'constructor');
    const record = <T>(value: fc.Arbitrary<T>) =>
      fc.array(fc.tuple(key, value)).map((entries) => Object.fromEntries(entries));
    const data = record(fc.oneof(fc.nat(2), fc.array(fc.nat(1)), record(fc.nat(2))));
    fc.assert(
      fc.property(data, data, (before, after) =>
        isEqual(applyMergePatch(before, mergePatchBetween(before, after) ?? {}), after),
      ),
    );
  });
});

describe('a CIDR', () => {
  it.each([
    ['10.1.2.3/16', '10.1.0.0/16'],
    ['FD00:0:0:1::9/64', 'fd00:0:0:1::/64'],
  ])('reads %s', (text, canonical) => {
    expect(Cidr.parse(text).toString()).toBe(canonical);
  });

  it.each(['10.1/16', '010.0.0.0/8', '10.0.0.0/33', '10.0.0.0', 'fe80::%1/64'])(
    'refuses %s',
    (text) => {
      expect(() => Cidr.parse(text)).toThrow('is not a CIDR');
    },
  );

  it('never overlaps one of the other family', () => {
    expect(Cidr.parse('::/0').overlaps(Cidr.parse('0.0.0.0/0'))).toBe(false);
  });
});

it("moves a condition's transition time only with its status", () => {
  const first = withCondition<{ type: string; status: string }>(
    [],
    { type: 'Ready', status: 'True' },
    0,
  );
  expect(withCondition(first, { type: 'Ready', status: 'True' }, 5000)).toEqual(first);
  expect(withCondition(first, { type: 'Ready', status: 'False' }, 5000)).toEqual([
    { type: 'Ready', status: 'False', lastTransitionTime: '1970-01-01T00:00:05Z' },
  ]);
});
