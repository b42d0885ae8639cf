import { describe, expect, test } from 'vitest';
import { cluster, context, group, service, tagsOf } from '../../test/samples.js';
import {
  allTrafficFrom,
  type Group,
  mtuRule,
  portRule,
  type Rule,
} from '../load-balancers/groups/rules.js';
import { NETWORK_GROUP_DESCRIPTION, networkGroupName } from '../load-balancers/model/names.js';
import { SERVICE_TAG } from '../tags.js';
import {
  isOrphanedGroup,
  isUnusedTargetGroup,
  lacksService,
  orphanedRules,
  serviceByGroup,
  serviceByTags,
} from './orphan-evidence.js';

const named = (digit: string) => `a${digit.repeat(31)}`;
/** Load balancers: of a live Service, without one, deleted already, and another cluster's. */
const [LIVE, ORPHAN, DELETED, FOREIGN] = [named('1'), named('2'), named('3'), named('4')];
const OWNED = { [cluster.key]: 'owned' };
const SHARED = { [cluster.key]: 'shared' };
const RANGE = '10.0.0.0/8';

const web = service({ 'security-groups': 'sg-given', 'extra-security-groups': 'sg-extra' });
const survey = {
  context: context('ElbSecurityGroup=sg-global'),
  services: [web, { metadata: { namespace: 'default', name: 'plain', uid: '2' } }],
  liveNames: new Set([LIVE]),
  orphanedNames: [ORPHAN],
  others: {
    loadBalancers: new Set([FOREIGN]),
    groupIds: new Set(['sg-used']),
    probes: new Set([`tcp 10256 from ${RANGE}`]),
  },
};

test.each([
  [ORPHAN, true],
  [LIVE, false],
  ['made-by-hand', false],
])('the load balancer %s has lost its Service: %s', (name, lost) => {
  expect(lacksService(name, survey.liveNames)).toBe(lost);
});

test.each([
  [OWNED, 'default/web'],
  [{ KubernetesCluster: 'demo' }, 'default/web'],
  [{}, undefined],
  [SHARED, undefined],
  [{ ...OWNED, 'kubernetes.io/cluster/other': 'owned' }, undefined],
  [{ ...OWNED, 'service.k8s.aws/stack': 'default/web' }, undefined],
])('a resource tagged %j is ours for the Service %s', (tags, name) => {
  expect(serviceByTags(tagsOf({ ...tags, [SERVICE_TAG]: 'default/web' }), cluster)).toBe(name);
  const description = `Security group for Kubernetes ELB ${ORPHAN} (default/web)`;
  expect(serviceByGroup({ ...group('sg-1', [], tagsOf(tags)), description }, cluster)).toBe(name);
});

test.each([NETWORK_GROUP_DESCRIPTION, 'Made by hand (TCP/UDP) for tests'])(
  'the description %j names no Service',
  (description) => {
    expect(serviceByGroup({ ...group('sg-1'), description }, cluster)).toBeUndefined();
  },
);

test.each([
  ['k8s-default-web-1', undefined, true],
  ['k8s-default-web-1', [ORPHAN], true],
  ['k8s-default-web-1', [ORPHAN, LIVE], false],
  ['made-by-hand', [], false],
  [undefined, [], false],
])('the target group %s of %j is unused: %s', (TargetGroupName, users, unused) => {
  const LoadBalancerArns = users?.map((name) => `arn:loadbalancer/net/${name}/0123`);
  expect(isUnusedTargetGroup({ TargetGroupName, LoadBalancerArns }, [ORPHAN])).toBe(unused);
});

const OF_NLB = { name: 'k8s-default-gone-0123456789', description: NETWORK_GROUP_DESCRIPTION };

test.each<[string, Partial<Group>, boolean]>([
  ["an orphan's", { name: `k8s-elb-${ORPHAN}` }, true],
  ["a deleted load balancer's", { name: `k8s-elb-${DELETED}` }, true],
  ["a live Service's", { name: `k8s-elb-${LIVE}` }, false],
  ['named for a load balancer that stays', { name: `k8s-elb-${FOREIGN}` }, false],
  ['named by hand', { name: `by-hand-${ORPHAN}` }, false],
  ["a gone Service's NLB's", OF_NLB, true],
  ["a live Service's NLB's", networkGroupName(web.metadata, 'kubernetes'), false],
  ['shared', { ...OF_NLB, tags: tagsOf(SHARED) }, false],
  ['attached to a load balancer', { ...OF_NLB, id: 'sg-used' }, false],
  ['named by a Service', { ...OF_NLB, id: 'sg-given' }, false],
  ['an extra of a Service', { ...OF_NLB, id: 'sg-extra' }, false],
  ['named by the cloud config', { ...OF_NLB, id: 'sg-global' }, false],
])('whether a security group that is %s is an orphan', (_, traits, orphaned) => {
  expect(isOrphanedGroup({ ...group('sg-1'), ...traits }, survey)).toBe(orphaned);
});

describe('a node rule', () => {
  const dead = new Set(['sg-dead']);
  const rule = (purpose: string, owner: string, port = 30080) =>
    portRule('TCP', port, RANGE, `kubernetes.io/rule/nlb/${purpose}=${owner}`);
  const mtu = mtuRule(RANGE, 'kubernetes.io/rule/nlb/mtu');
  const orphans = (rules: Rule[], tags: Record<string, string>) =>
    orphanedRules(group('sg-1', rules, tagsOf(tags)), dead, survey);

  test.each([
    ["for an orphan's clients", rule('client', ORPHAN), true, true],
    ["for a deleted NLB's clients", rule('client', DELETED), true, false],
    ["for a live Service's clients", rule('client', LIVE), false, false],
    ['for the clients of an NLB that stays', rule('client', FOREIGN), false, false],
    ["for an orphan's probe", rule('health', ORPHAN), true, true],
    ['for a probe that another shares', rule('health', ORPHAN, 10256), false, false],
    ["for a live Service's probe", rule('health', LIVE), false, false],
    ['of an unknown purpose', rule('other', ORPHAN), false, false],
    ['from an orphaned group', allTrafficFrom('sg-dead'), true, true],
    ['from another group', allTrafficFrom('sg-used'), false, false],
    ['for MTU, with no clients', mtu, true, false],
  ])('%s, in an owned and in a shared group', (_, found, inOwned, inShared) => {
    expect(orphans([found], OWNED)).toEqual(inOwned ? [found] : []);
    expect(orphans([found], SHARED)).toEqual(inShared ? [found] : []);
  });

  test('for MTU goes with the last client rule of its range', () => {
    const last = rule('client', ORPHAN);
    expect(orphans([mtu, last], OWNED)).toEqual([last, mtu]);
    expect(orphans([mtu, last, rule('client', LIVE, 30081)], OWNED)).toEqual([last]);
  });

  test.each([
    ["in a group that is not the cluster's", 'sg-1', {}, ''],
    ['in a group that goes as a whole', 'sg-dead', OWNED, ''],
    ['when node rules are not managed', 'sg-1', OWNED, 'DisableSecurityGroupIngress'],
  ])('is left %s', (_, id, tags, setting) => {
    const found = group(id, [rule('client', ORPHAN)], tagsOf(tags));
    expect(orphanedRules(found, dead, { ...survey, context: context(setting) })).toEqual([]);
  });
});
