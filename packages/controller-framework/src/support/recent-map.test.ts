import { expect, it } from 'vitest';
import { RecentMap } from './recent-map.js';

it.each([
  ['a b c', 'a b c'],
  ['a b c d', 'c d'],
  ['a b c a', 'a c'],
  ['a b c -a -c', 'b'],
])('with room for four, after using %s keeps %s', (steps, kept) => {
  const map = new RecentMap<string, string>(4);
  for (const step of steps.split(' ')) {
    if (step.startsWith('-')) map.delete(step.slice(1));
    else map.use(step, () => step);
  }
  expect(['a', 'b', 'c', 'd'].flatMap((key) => map.get(key) ?? []).join(' ')).toBe(kept);
});

it('makes an entry only once', () => {
  const map = new RecentMap<string, number>(4);
  expect([0, 1].map((value) => map.use('a', () => value))).toEqual([0, 0]);
});
