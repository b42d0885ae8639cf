import { expect, test } from 'vitest';
import { diffMembers } from './member-diff.js';

const ids = (text: string) => text.split(' ').filter(Boolean);

test.each([
  ['stay', 'a', 'a', 'a', '', '', ''],
  ['join and leave', 'a b', 'a b', 'b c', 'c', 'a', ''],
  ['move from another port', 'a:22', 'a:22', 'a', 'a', 'a:22', ''],
  ['that may be there leave', 'a', '', '', '', 'a', ''],
  ['that may be missing join', 'a', '', 'a', 'a', '', ''],
  ['that are strangers are doubted', 'a x x:22', 'a x x:22', '', '', 'a', 'x x:22'],
])('members %s', (_, possible, certain, wanted, missing, leaving, doubted) => {
  const belief = { possible: ids(possible), certain: ids(certain) };
  expect(diffMembers(belief, ids(wanted), [{ id: 'x' }])).toEqual({
    missing: ids(missing),
    leaving: ids(leaving),
    doubted: ids(doubted),
  });
});
