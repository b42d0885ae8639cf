import { expect, test } from 'vitest';
import { filters } from './filters.js';

test.each([
  ['a', ['a']],
  [
    ['a', 'b'],
    ['a', 'b'],
  ],
  ['*a?\\*', [String.raw`\*a\?\\\*`]],
])('matches %j with no wildcards', (wanted, Values) => {
  expect(filters({ 'tag:Name': wanted })).toEqual([{ Name: 'tag:Name', Values }]);
});
