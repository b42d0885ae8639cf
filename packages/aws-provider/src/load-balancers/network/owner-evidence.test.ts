import type { TargetGroup } from '@aws-sdk/client-elastic-load-balancing-v2';
import { expect, test } from 'vitest';
import { cluster, service, tagsOf } from '../../../test/samples.js';
import { SERVICE_TAG } from '../../tags.js';
import { isCandidate, isNamedForPort, isOwnCandidate } from './owner-evidence.js';

const NAME = 'k8s-default-webapp-5a8c7ab6da';
const claimant = {
  service: service().metadata,
  cluster,
  vpcId: 'vpc-1',
  loadBalancerArn: 'ours',
  liveArns: new Set(['ours', 'theirs']),
};
const found = (TargetGroupName?: string, user?: string): TargetGroup => ({
  TargetGroupName,
  VpcId: 'vpc-1',
  LoadBalancerArns: user === undefined ? undefined : [user],
});

test.each([
  ['used by our load balancer', found('any', 'ours'), true],
  ['used by another', found(NAME, 'theirs'), false],
  ['left by one that is gone', found(NAME, 'gone'), true],
  ['unused', found(NAME), true],
  ['unused, and named for another Service', found('k8s-default-db-5a8c7ab6da'), false],
  ['unused, and nameless', found(), false],
  ['in another VPC', { ...found(NAME), VpcId: 'vpc-2' }, false],
])('whether a target group that is %s is a candidate', (_, group, expected) => {
  expect(isCandidate(group, claimant)).toBe(expected);
});

test.each([
  ['owned', 'default/web-app', true],
  ['shared', 'default/web-app', false],
  ['owned', 'default/webapp', false],
])('one that is tagged %s, for %s, is ours: %s', (value, name, own) => {
  const tags = tagsOf({ [cluster.key]: value, [SERVICE_TAG]: name });
  expect(isOwnCandidate(found(NAME, 'ours'), tags, claimant)).toBe(own);
});

test.each([
  [NAME, 'ours', true],
  ['k8s-tg-0123', 'ours', true],
  ['made-by-hand', 'ours', false],
  [NAME, undefined, undefined],
])('with no tags to go by, %s in use by %s is ours: %s', (name, user, own) => {
  for (const tags of [undefined, tagsOf()])
    expect(isOwnCandidate(found(name, user), tags, claimant)).toBe(own);
});

test.each<[number, TargetGroup, boolean]>([
  [80, {}, true],
  [81, {}, false],
  [80, { Port: 30081 }, false],
  [80, { Protocol: 'UDP' }, false],
  [80, { HealthCheckProtocol: 'HTTP' }, false],
  [80, { HealthCheckIntervalSeconds: 10 }, false],
])('the hash fits port %i with %j: %s', (port, traits, fits) => {
  const probe = { HealthCheckProtocol: 'TCP', HealthCheckIntervalSeconds: 30 } as const;
  const group = { ...found(NAME), Port: 30080, Protocol: 'TCP', ...probe, ...traits } as const;
  expect(isNamedForPort(group, port, claimant)).toBe(fits);
});
