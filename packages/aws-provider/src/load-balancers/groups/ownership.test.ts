import { describe, expect, test } from 'vitest';
import { cluster, context, group, service, type Suffixes, tagsOf } from '../../../test/samples.js';
import { NETWORK_GROUP_DESCRIPTION, networkGroupName } from '../model/names.js';
import {
  borrowedSources,
  citationsOf,
  diffOwnGroup,
  formerSources,
  isDeletable,
  ownGroupsAmong,
} from './ownership.js';
import { allTrafficFrom, type Group, mtuRule, portRule } from './rules.js';

const SHARED = { [cluster.key]: 'shared' };
const { metadata } = service();
const RENAMED = { name: 'k8s-default-webapp-0123456789', description: NETWORK_GROUP_DESCRIPTION };

test.each<[string, Partial<Group>, boolean]>([
  [
    "the classic ELB's name, even untagged",
    { id: 'sg-2', name: 'k8s-elb-a1', tags: tagsOf() },
    true,
  ],
  ["the NLB's name", { id: 'sg-2', name: networkGroupName(metadata, 'kubernetes').name }, true],
  ["another classic ELB's name", { name: 'k8s-elb-a2' }, false],
  ['the hash of an earlier cluster name', RENAMED, true],
  ['another hash, and not attached', { ...RENAMED, id: 'sg-2' }, false],
  ['another hash and description', { ...RENAMED, description: 'mine' }, false],
  ['another hash, and shared', { ...RENAMED, tags: tagsOf(SHARED) }, false],
  ["another Service's prefix", { ...RENAMED, name: 'k8s-default-db-0123456789' }, false],
])("whether a group with %s is the Service's", (_, traits, isOwn) => {
  const found = { ...group('sg-1'), ...traits };
  expect(ownGroupsAmong([found], metadata, ['sg-1'], context())).toEqual(isOwn ? [found] : []);
});

test('opens each port to each range, and closes all else', () => {
  const [v4, v6] = ['10.0.0.0/8', 'fd00::/8'];
  const stray = [portRule('TCP', 22, v4), portRule('TCP', 80, '0.0.0.0/0')];
  const own = group('sg-1', [portRule('TCP', 80, v4), ...stray]);
  const ports = [
    { protocol: 'TCP', port: 80, nodePort: 30080 },
    { protocol: 'UDP', port: 53, nodePort: 30053 },
  ] as const;
  expect(diffOwnGroup(own, ports, [v4, v6])).toEqual({
    group: own,
    add: [
      portRule('UDP', 53, v4),
      mtuRule(v4),
      portRule('TCP', 80, v6),
      portRule('UDP', 53, v6),
      mtuRule(v6),
    ],
    revoke: stray,
  });
});

test.each([
  [{}, true],
  [{ [cluster.key]: 'owned' }, true],
  [SHARED, false],
  [{ 'kubernetes.io/cluster/other': 'owned' }, false],
  [{ [cluster.key]: 'owned', 'kubernetes.io/cluster/other': 'shared' }, false],
  [{ [cluster.key]: 'owned', 'elbv2.k8s.aws/cluster': 'demo' }, false],
])('an own group tagged %j may be deleted: %s', (tags, deletable) => {
  expect(isDeletable(group('sg-1', [], tagsOf(tags)), cluster)).toBe(deletable);
});

describe('the rules that cite a group that is going', () => {
  const [all, ssh] = [allTrafficFrom('sg-own'), portRule('TCP', 22, 'sg-own')];
  const own = group('sg-own', [all]);

  test.each([
    ["all go from the cluster's group", [all, ssh], SHARED, '', [all, ssh], []],
    ["go from another's group only if they look like ours", [all, ssh], {}, '', [all], ['sg-1']],
    [
      'stay if node rules are not managed',
      [all],
      SHARED,
      'DisableSecurityGroupIngress',
      [],
      ['sg-1'],
    ],
    ['are not those of other groups', [allTrafficFrom('sg-other')], SHARED, '', [], []],
  ])('%s', (_, rules, tags, setting, revoke, holders) => {
    const citing = group('sg-1', rules, tagsOf(tags));
    expect(citationsOf(own, [own, citing], context(setting))).toEqual({
      changes: revoke.length > 0 ? [{ group: citing, add: [], revoke }] : [],
      holders,
    });
  });
});

test.each([
  [['sg-own'], []],
  [['sg-given', 'sg-own'], ['sg-given']],
  [['sg-own', 'sg-tagged'], []],
  [
    ['sg-given', 'sg-tagged', 'sg-plain'],
    ['sg-given', 'sg-tagged'],
  ],
])('a load balancer with %j may have node rules from %j', (attached, sources) => {
  const extras = service({ 'extra-security-groups': 'sg-tagged,sg-plain' });
  const groups = [group('sg-tagged'), group('sg-plain', [], tagsOf())];
  expect(borrowedSources(extras, attached, ['sg-own'], groups, cluster)).toEqual(sources);
});

describe('a load balancer that someone has deleted', () => {
  const GIVEN = { 'security-groups': 'sg-1,sg-2' };
  const [GLOBAL, MANAGED] = ['ElbSecurityGroup=sg-global', 'NLBSecurityGroupMode=Managed'];
  const status = { loadBalancer: { ingress: [{ hostname: 'lb.test' }] } };

  test.each<[Suffixes, string[], string[]]>([
    [{}, [], []],
    [{}, [GLOBAL], ['sg-global']],
    [GIVEN, [GLOBAL], ['sg-1', 'sg-2']],
    [{ ...GIVEN, type: 'external' }, [], []],
    [{ ...GIVEN, type: 'nlb' }, [], []],
    [{ ...GIVEN, type: 'nlb' }, [MANAGED], ['sg-1', 'sg-2']],
    [{ type: 'nlb' }, [GLOBAL, MANAGED], []],
  ])('with %j under %j had node rules from %j', (suffixes, settings, sources) => {
    expect(formerSources({ ...service(suffixes), status }, context(...settings))).toEqual(sources);
  });

  test.each([undefined, {}, { loadBalancer: {} }, { loadBalancer: { ingress: [] } }])(
    'had none if the status is %j',
    (empty) => {
      expect(formerSources({ ...service(GIVEN), status: empty }, context())).toEqual([]);
    },
  );
});

test('a lingering port stays open to the new sources, but is not opened', () => {
  const [old, next] = ['0.0.0.0/0', '10.0.0.0/8'];
  const rules = [portRule('TCP', 80, old), portRule('UDP', 53, old), portRule('TCP', 22, old)];
  expect(diffOwnGroup(group('own', rules), [], [next], [80, 53, 81])).toMatchObject({
    add: [portRule('TCP', 80, next), portRule('UDP', 53, next), mtuRule(next)],
    revoke: rules,
  });
});

test('a rule in ElbSecurityGroup that cites a group of ours is not ours to revoke', () => {
  const groups = [group('sg-global', [allTrafficFrom('sg-own')])];
  expect(citationsOf(group('sg-own'), groups, context('ElbSecurityGroup=sg-global'))).toEqual({
    changes: [],
    holders: ['sg-global'],
  });
});
