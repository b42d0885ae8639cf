import { expect, it } from 'vitest';
import { compareText, contains, isEqual, isEquivalent } from './compare.js';

const nested = (leaf: number): unknown =>
  JSON.parse(`${'{"a":['.repeat(10_000)}${leaf}${']}'.repeat(10_000)}`);

it.each<[unknown, unknown, boolean, boolean]>([
  [{ a: 1, b: [2] }, { b: [2], a: 1 }, true, true],
  [{ a: undefined }, {}, true, true],
  [{ a: [], b: {}, c: null, d: { e: undefined } }, {}, false, true],
  [{ a: { b: null } }, { a: {} }, false, true],
  [[], {}, false, true],
  [{ a: 0 }, {}, false, false],
  [{ a: '' }, {}, false, false],
  [{ a: { b: 1, c: undefined } }, {}, false, false],
  [{ a: [null] }, {}, false, false],
  [[1, 2], [2, 1], false, false],
  [[1], [1, 1], false, false],
  [{ a: 1 }, { a: 2 }, false, false],
  [{ constructor: 1 }, {}, false, false],
  [{ 0: 1, length: 1 }, [1], false, false],
])('compares %j with %j', (a, b, equal, equivalent) => {
  expect([isEqual(a, b), isEqual(b, a)]).toEqual([equal, equal]);
  expect([isEquivalent(a, b), isEquivalent(b, a)]).toEqual([equivalent, equivalent]);
});

it.each<[unknown, unknown, boolean]>([
  [{ a: 1, b: 2 }, { a: 1 }, true],
  [{ a: 1 }, { a: 1, b: 2 }, false],
  [{ a: 1 }, { a: undefined }, true],
  [{}, { a: null, b: [], c: {} }, true],
  [{ a: 1 }, { a: null }, false],
  [{ a: 1 }, { a: {} }, false],
  [[{ a: 1, b: 2 }], [{ a: 1 }], true],
  [[{ a: 1 }], [{ a: 1, b: 2 }], false],
  [[1, 2], [1], false],
  [{}, [], false],
])('says whether %j contains %j', (actual, wanted, expected) => {
  expect(contains(actual, wanted)).toBe(expected);
});

it.each([isEqual, isEquivalent, contains])('reaches the bottom of any nesting (%#)', (compare) => {
  expect([compare(nested(1), nested(1)), compare(nested(1), nested(2))]).toEqual([true, false]);
});

it('orders text by code unit', () => {
  expect([compareText('B', 'a'), compareText('a', 'a'), compareText('a', 'B')]).toEqual([-1, 0, 1]);
});
