import { expect, test } from 'vitest';
import { group, service } from '../../test/samples.js';
import { candidateBalancers, candidateTargetGroups, goneAmong } from './orphan-candidates.js';

const [LIVE, ORPHAN] = [`a${'1'.repeat(31)}`, `a${'2'.repeat(31)}`];
const classic = { LoadBalancerName: ORPHAN, VPCId: 'vpc-1' };
const network = {
  LoadBalancerName: ORPHAN,
  LoadBalancerArn: 'arn',
  VpcId: 'vpc-1',
  Type: 'network',
};
const candidates = (listed: object) =>
  candidateBalancers({ classic: [], network: [], groups: [], ...listed }, 'vpc-1', new Set([LIVE]));

test.each([
  ['a classic ELB', { classic: [classic] }, [ORPHAN]],
  ['a classic ELB of another VPC', { classic: [{ ...classic, VPCId: 'vpc-2' }] }, []],
  ['a classic ELB of a live Service', { classic: [{ ...classic, LoadBalancerName: LIVE }] }, []],
  ['an NLB', { network: [network] }, ['arn']],
  ['an NLB of another VPC', { network: [{ ...network, VpcId: 'vpc-2' }] }, []],
  ['an application load balancer', { network: [{ ...network, Type: 'application' }] }, []],
])('whether %s may be an orphan', (_, listed, keys) => {
  expect(candidates(listed).map(({ key }) => key)).toEqual(keys);
});

test('only the group that is named after a load balancer vouches for it', () => {
  const groups = [LIVE, ORPHAN].map((name) => ({ ...group(name), name: `k8s-elb-${name}` }));
  expect(candidates({ classic: [classic], groups })).toMatchObject([{ witness: { id: ORPHAN } }]);
});

test.each([
  ['is unused', {}, 1],
  ['is in another VPC', { VpcId: 'vpc-2' }, 0],
  ['serves a live load balancer', { LoadBalancerArns: [`loadbalancer/net/${LIVE}/1`] }, 0],
])('whether a target group that %s may be an orphan', (_, traits, count) => {
  const found = { TargetGroupName: 'k8s-a', VpcId: 'vpc-1', ...traits };
  expect(candidateTargetGroups([found], 'vpc-1', [ORPHAN])).toHaveLength(count);
});

test.each([
  ['default/other', true],
  ['default/web-app', false],
  [undefined, false],
])("a target group's Service %s is gone: %s", (name, gone) => {
  expect(goneAmong([service()])(name)).toBe(gone);
});
