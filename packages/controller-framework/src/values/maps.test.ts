import { expect, it } from 'vitest';
import { getOrCreate, groupBy, lookup } from './maps.js';

it.each([
  [{ a: 'b' }, 'a', 'b'],
  [{ a: 'b' }, 'constructor', undefined],
  [undefined, 'a', undefined],
])('finds in %j under %s: %s', (map, key, value) => {
  expect(lookup(map, key)).toBe(value);
});

it('groups items in the order in which they came', () => {
  expect([...groupBy(['bb', 'a', 'aa'], ({ length }) => length)]).toEqual([
    [2, ['bb', 'aa']],
    [1, ['a']],
  ]);
});

it('creates an entry once, even a zero', () => {
  const map = new Map<string, number>();
  expect([0, 1].map((value) => getOrCreate(map, 'a', () => value))).toEqual([0, 0]);
});
