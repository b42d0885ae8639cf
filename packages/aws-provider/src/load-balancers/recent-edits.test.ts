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

test('a belief is kept until the list, the edits or their age change it', () => {
  const edits = new RecentEdits<string>(String);
  const listed = ['a'];
  edits.note('set', ['b'], true, 0);
  const belief = edits.believe('set', listed, 1);
  expect(edits.believe('set', listed, 2)).toBe(belief);
  expect(edits.believe('set', ['z'], 2).possible).toEqual(['z', 'b']);
  expect(edits.believe('set', listed, 2).possible).toEqual(['a', 'b']);
  edits.note('set', ['b'], false, 3);
  expect(edits.believe('set', listed, 3).possible).toEqual(['a']);
  edits.note('set', ['c'], true, 4);
  edits.note('set', ['d'], true, 5);
  expect(edits.believe('set', listed, 5).possible).toEqual(['a', 'c', 'd']);
  expect(edits.believe('set', listed, 30_004).possible).toEqual(['a', 'd']);
});
