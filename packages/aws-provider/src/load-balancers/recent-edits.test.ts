import { expect, test } from 'vitest';
import { RecentEdits } from './recent-edits.js';

test.each<[string, [boolean, number][], string[], string[], string[]]>([
  ['never written', [], ['a'], ['a'], ['a']],
  ['added, and shown', [[true, 1]], ['a'], ['a'], ['a']],
  ['added, and not shown', [[true, 1]], ['b'], ['b', 'a'], ['b']],
  ['added long ago, and not shown', [[true, 0]], [], [], []],
  ['removed, and still shown', [[false, 1]], ['a', 'b'], ['a', 'b'], ['b']],
  ['removed long ago, and shown', [[false, 0]], ['a'], ['a'], ['a']],
  [
    'added and removed',
    [
      [true, 1],
      [false, 2],
    ],
    [],
    [],
    [],
  ],
])('a member that was %s', (_, writes, listed, possible, certain) => {
  const edits = new RecentEdits<string>(String);
  for (const [isPresent, at] of writes) edits.note('set', ['a'], isPresent, at);
  edits.note('set', [], true, 10);
  edits.note('other', ['c'], true, 30_000);
  expect(edits.believe('set', listed, 30_000)).toEqual({ possible, certain });
});
