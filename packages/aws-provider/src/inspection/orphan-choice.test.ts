import { expect, it } from 'vitest';
import { removals } from './orphan-choice.js';

const ORPHANS = {
  a: { resource: 'classic load balancer', id: 'a' },
  b: { resource: 'network load balancer', id: 'b' },
  g: { resource: 'security group', id: 'a' },
  t: { resource: 'target group', id: 't' },
};
const pick = (letters: string) => letters.split('').map((letter) => ORPHANS[letter as 'a']);

it.each([
  ['all', 'abg', 'abg', 'abg', [[], [], []]],
  ['one that is no longer an orphan', 'g', 'ag', 'g', [[]]],
  ['a group beside another that stays', 'gt', 'g', 'g', [[]]],
  ['one load balancer of two, and a group', 'abg', 'ag', 'ag', [[], ['network load balancer b']]],
])('choosing %s', (_, found, chosen, taken, neededBy) => {
  expect(removals(pick(found), pick(chosen))).toEqual(
    pick(taken).map((orphan, position) => ({ orphan, neededBy: neededBy[position] })),
  );
});
