import { expect, test } from 'vitest';
import { cluster, group, tagsOf } from '../../../test/samples.js';
import { allTrafficFrom, portRule, type Rule } from './rules.js';
import {
  bypassOf,
  doubtsAbout,
  isSharedWithRanges,
  isPrivateAddition,
  isSameGroups,
  lacksDescription,
  unusedGroups,
} from './sharing.js';

const [own, borrowed] = [allTrafficFrom('sg-own'), allTrafficFrom('sg-lent')];
const health = portRule('TCP', 80, '10.0.0.0/8', 'kubernetes.io/rule/nlb/health=a1');
const revoking = (...revoke: Rule[]) => ({ group: group('sg-node'), add: [own], revoke });
const access = (...wanted: Rule[]) => ({
  loadBalancer: 'a1',
  nodeGroupIds: new Set<string>(),
  wanted,
  sources: ['sg-own', 'sg-lent'],
});
const NONE = { withProbes: false, borrowed: [] };

test.each([
  ['nothing', [], undefined],
  ["its own group's rule", [own], NONE],
  ["a borrowed group's rule, twice", [borrowed, borrowed], { ...NONE, borrowed: ['sg-lent'] }],
  ['one port of a borrowed group', [portRule('TCP', 80, 'sg-lent')], NONE],
  ["a stranger's rule", [allTrafficFrom('sg-other')], NONE],
  ["a health check's rule", [own, health], { ...NONE, withProbes: true }],
])('what to look up before revoking %s', (_, rules, doubts) => {
  expect(doubtsAbout([revoking(...rules)], access(), ['sg-own'])).toEqual(doubts);
});

test.each([
  ['admits its own group', [revoking()], [own], true],
  ['admits a borrowed group too', [revoking()], [own, borrowed], false],
  ['revokes a rule', [revoking(), revoking(own)], [own], false],
])('whether a change that %s is private', (_, changes, wanted, isPrivate) => {
  expect(isPrivateAddition(changes, access(...wanted), ['sg-own'])).toBe(isPrivate);
});

test.each([
  ['is not needed', group('sg-1'), 1],
  ['is to be kept', group('sg-kept'), 0],
  ['has been marked as shared', group('sg-1', [], tagsOf({ [cluster.key]: 'shared' })), 0],
])('whether an own group that %s may go', (_, found, count) => {
  expect(unusedGroups([found], ['sg-kept', undefined], cluster)).toHaveLength(count);
});

test.each([
  [['a', 'b'], ['b', 'a'], true],
  [['a'], ['a', 'b'], false],
  [['a', 'c'], ['a', 'b'], false],
])('the groups %j are the same as %j: %s', (a, b, same) => {
  expect(isSameGroups(a, b)).toBe(same);
});

const described = { ...own, description: 'ours' };
test.each([
  ['is there without it', [described], 'sg-node', own, true],
  ['is there with it', [described], 'sg-node', described, false],
  ['should have none', [own], 'sg-node', own, false],
  ['is missing', [described], 'sg-node', borrowed, false],
  ['is in a group of no Node', [described], 'sg-other', own, false],
  ['is for one port', [health], 'sg-node', { ...health, description: undefined }, false],
])('whether a rule that %s lacks its description', (_, wanted, id, present, lacks) => {
  const groups = [group('sg-empty'), group(id, [borrowed, present])];
  expect(lacksDescription(wanted, groups, new Set(['sg-node', 'sg-empty']))).toBe(lacks);
});

const clientOf = (owner: string, source: string) =>
  portRule('TCP', 80, source, `kubernetes.io/rule/nlb/client=${owner}`);

test.each([
  ['has ranges', 'a2', ['sg-x', 'sg-lent'], clientOf('a2', '10.0.0.0/8'), true],
  ['is this one', 'a1', ['sg-lent'], clientOf('a1', '10.0.0.0/8'), false],
  ['has another group', 'a2', ['sg-x'], clientOf('a2', '10.0.0.0/8'), false],
  ['has no group', 'a2', undefined, clientOf('a2', '10.0.0.0/8'), false],
  ['admits everyone', 'a2', ['sg-lent'], clientOf('a2', '0.0.0.0/0'), false],
  [
    'is admitted by its group',
    'a2',
    ['sg-lent'],
    { ...own, description: clientOf('a2', '').description },
    false,
  ],
  [
    'has only a rule for probes',
    'a2',
    ['sg-lent'],
    { ...health, description: 'kubernetes.io/rule/nlb/health=a2' },
    false,
  ],
])(
  'an NLB that %s keeps a shared group from being admitted whole',
  (_, name, SecurityGroups, rule, expected) => {
    const all = [{}, { LoadBalancerName: name, SecurityGroups }];
    expect(isSharedWithRanges(['sg-lent'], 'a1', all, [group('sg-node', [rule])])).toBe(expected);
  },
);

test.each([
  ['sg-node', borrowed, true],
  ['sg-node', { ...portRule('TCP', 1, '0.0.0.0/0'), toPort: 65535 }, true],
  ['sg-other', borrowed, false],
  ['sg-node', own, false],
  ['sg-node', portRule('TCP', 22, 'sg-lent'), false],
  ['sg-node', portRule('TCP', 10256, '0.0.0.0/0'), false],
])('in %s, the rule %j lets clients past the ranges: %s', (id, rule, passes) => {
  const client = clientOf('a1', '10.0.0.0/8');
  const wanted = [
    { ...client, protocol: 'udp' },
    client,
    { ...health, fromPort: 10256, toPort: 10256 },
  ];
  const rules = { nodeGroupIds: new Set(['sg-node']), wanted };
  expect(bypassOf(rules, ['sg-lent'], [group(id, [client, rule])])).toBe(passes ? rule : undefined);
});
