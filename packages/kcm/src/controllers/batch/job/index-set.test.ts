import fc from 'fast-check';
import { expect, it } from 'vitest';
import { IndexSet } from './index-set.js';

it('keeps index sets as a plain set would', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(30)), fc.nat(30), (indexes, end) => {
      const set = IndexSet.parse(IndexSet.parse('', 0).with(indexes).toString(), end);
      const all = Array.from({ length: end }, (_, index) => index);
      const members = all.filter((index) => indexes.includes(index));
      expect(all.filter((index) => set.has(index))).toEqual(members);
      expect(set.size).toBe(members.length);
      expect(set.gaps(3, end)).toEqual(all.filter((index) => !members.includes(index)).slice(0, 3));
    }),
    { seed: 1 },
  );
});

it.each([
  ['1,2,4,5,6', 9, '1,2,4-6'],
  ['0-20', 12, '0-11'],
  ['3,9,10-12', 9, '3'],
  ['x1,2x,,5', 9, '5'],
  [undefined, 9, ''],
])('writes %s of %i completions as "%s"', (text, completions, written) => {
  expect(IndexSet.parse(text, completions).toString()).toBe(written);
});

it.each([
  ['1-5,8,10-12', '0-1,3,5-10', 5],
  ['1,3', '2,4', 0],
  ['', '1', 0],
])('%j and %j have %i indexes in common', (one, other, common) => {
  const [a, b] = [IndexSet.parse(one, 99), IndexSet.parse(other, 99)];
  expect([a.countCommon(b), b.countCommon(a)]).toEqual([common, common]);
});

it('reads the signs and leading zeros that the API server lets through', () => {
  expect(IndexSet.parse('+1,03-+5', 9).toString()).toBe('1,3-5');
});
