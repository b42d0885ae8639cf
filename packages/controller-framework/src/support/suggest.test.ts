import { expect, it } from 'vitest';
import { didYouMean } from './suggest.js';

const KNOWN = ['names', 'name', 'AllAlpha', 'leader-elect', 'x'.repeat(100)];

it.each([
  ['nam', 'name'],
  ['nmae', 'name'],
  ['me', 'name'],
  ['myname', 'name'],
  ['namess', 'names'],
  ['ALLALPHA', 'AllAlpha'],
  ['leeder_elekt', 'leader-elect'],
  ['leeder_ilekt', undefined],
  ['e', undefined],
  ['ourname', undefined],
  ['x'.repeat(100), 'x'.repeat(100)],
  ['x'.repeat(101), undefined],
])('for %s suggests %s', (word, nearest) => {
  expect(didYouMean(word, KNOWN)).toBe(nearest ? `; did you mean ${nearest}?` : '');
});

it('suggests nothing when nothing is known', () => {
  expect(didYouMean('a', [])).toBe('');
});

it('writes a prefix before the word', () => {
  expect(didYouMean('nam', KNOWN, '--')).toBe('; did you mean --name?');
});
