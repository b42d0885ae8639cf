import { expect, test } from 'vitest';
import { cluster, group, tagsOf } from '../../../test/samples.js';
import { attachedSource, planHandover } from './handover.js';
import { allTrafficFrom } from './rules.js';

const ids = (text: string) => text.split(' ').filter(Boolean);

function plan(attached: string, wanted: string, admitted: string) {
  const groups = [
    group('nodes', ids(admitted).map(allTrafficFrom)),
    group('not-nodes', ids('own a b tagged').map(allTrafficFrom)),
    group('tagged'),
    group('a', [], tagsOf()),
  ];
  const given = { attached: ids(attached), wanted: ids(wanted), own: ['own'] };
  return planHandover({ ...given, ofNodes: new Set(['nodes']) }, groups, cluster);
}

test.each([
  ['the first', 'a b', '', 'a'],
  ['a tagged one before the first', 'a tagged', '', 'tagged'],
  ['its own before the first', 'a own', '', 'own'],
  ['the first, if they do already', 'a tagged', 'a', 'a'],
  ['the tagged one, if they admit both', 'a tagged', 'a tagged', 'tagged'],
  ['the first, though they admit a later one', 'a b', 'b', 'a'],
  ['none of none', '', '', ''],
])('the Nodes admit %s', (_, wanted, admitted, source) => {
  expect(plan(wanted, wanted, admitted).source).toBe(source);
});

test.each([
  ['a new load balancer', 'own', 'own', '', '', 'own', false],
  ['from its own group to a given one', 'own', 'a', 'own', 'own', 'a own', false],
  ['from a given group to its own', 'a', 'own', 'a', 'a', 'own a', true],
  ['from a group that has no rule', 'a b', 'b', 'b', 'a', 'b', false],
  ['an extra group that leaves', 'own a', 'own', 'own a', '', 'own', false],
  ['five groups in all', 'a', '1 2 3 4', 'a', 'a', '1 2 3 4 a', false],
  ['more than AWS allows', 'a', '1 2 3 4 5', 'a', 'a', '1 2 3 4 5', false],
])('plans for %s', (_, attached, wanted, admitted, leaving, meanwhile, needsBridge) => {
  expect(plan(attached, wanted, admitted)).toMatchObject({
    leaving: ids(leaving),
    meanwhile: ids(meanwhile),
    needsBridge,
  });
});

test.each([
  ['its own', 'a own', 'a', '', 'own'],
  ['the one of those asked for that they admit', 'a b', 'a b', 'b', 'b'],
  ['the first that is asked for and attached', 'b', 'a b', '', 'b'],
  ['one that is asked for before one that they admit', 'a b', 'a', 'b', 'a'],
  ['a former one that they admit', 'a b', 'c', 'b', 'b'],
  ['none that someone has merely attached', 'x', 'a', '', undefined],
])(
  'while the groups cannot change, the Nodes admit %s',
  (_, attached, wanted, admitted, source) => {
    const rules = ids(admitted).map(allTrafficFrom);
    const foreign = group('foreign', [allTrafficFrom('x')], tagsOf());
    const given = {
      attached: ids(attached),
      wanted: ids(wanted),
      own: ['own'],
      ofNodes: new Set(['nodes']),
    };
    for (const admitting of [group('nodes', rules, tagsOf()), group('former-nodes', rules)])
      expect(attachedSource(given, [admitting, foreign, group('empty')], cluster)).toBe(source);
  },
);
