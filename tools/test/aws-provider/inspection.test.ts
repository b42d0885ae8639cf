import type { CloudService, ClusterFacts } from '@outtree/cloud-provider-api';
import { beforeEach, describe, expect, test } from 'vitest';
import type { GlobalKeys } from '../../src/aws/index.js';
import { recordingCall, useAws } from './harness.js';
import { nameOf, NLB, service } from './services.js';

const world = useAws();
beforeEach(world.useOurPolicy);
const call = recordingCall();
const listing =
  (...services: CloudService[]) =>
  () =>
    Promise.resolve(services);

describe('orphans', () => {
  const SHARED_PROBE = { ClusterServiceLoadBalancerHealthProbeMode: 'Shared' };

  test('are all that the Services which are gone have left, and nothing else', async () => {
    const nodes = await world.launchNodes(1);
    const { loadBalancers, orphans } = await world.start(SHARED_PROBE);
    const live = [service(1), service(2, NLB)];
    for (const each of live) await loadBalancers.ensure(each, nodes, call);
    const clean = await world.aws.inventory();
    expect(await orphans.list(listing(...live), call)).toEqual([]);

    await loadBalancers.ensure(service(3), nodes, call);
    await loadBalancers.ensure(
      service(4, NLB, { loadBalancerSourceRanges: ['192.0.2.0/24'] }),
      nodes,
      call,
    );
    const managed = await world.start({ NLBSecurityGroupMode: 'Managed' });
    await managed.loadBalancers.ensure(service(5, NLB), nodes, call);
    world.aws.clearCalls();
    const found = await orphans.list(listing(...live), call);
    expect(world.mutations()).toEqual([]);
    expect(found).toContainEqual({
      resource: 'classic load balancer',
      id: nameOf(service(3)),
      service: 'default/frontend-3',
    });
    expect(await orphans.delete(found, listing(...live), call)).toEqual(found);
    expect(await world.aws.inventory()).toEqual(clean);
  });

  test('exclude a health rule that names a deleted NLB but serves a live one', async () => {
    const nodes = await world.launchNodes(1);
    const { loadBalancers, orphans } = await world.start(SHARED_PROBE);
    for (const n of [1, 2]) await loadBalancers.ensure(service(n, NLB), nodes, call);
    await loadBalancers.delete(service(1, NLB), call);
    expect(await orphans.list(listing(service(2, NLB)), call)).toEqual([]);
  });

  test.each([
    ['shared', 'kubernetes.io/cluster/demo', 'shared'],
    ["another cluster's too", 'kubernetes.io/cluster/other', 'owned'],
    ["another controller's", 'elbv2.k8s.aws/cluster', 'demo'],
  ])('exclude what is %s', async (_, Key, Value) => {
    const { loadBalancers, orphans } = await world.start();
    await loadBalancers.ensure(service(1), await world.launchNodes(1), call);
    await world.aws.elb.addTags({
      LoadBalancerNames: [nameOf(service(1))],
      Tags: [{ Key, Value }],
    });
    expect(await orphans.list(listing(), call)).toEqual([]);
  });

  test('are not deleted if their Service is back', async () => {
    const { loadBalancers, orphans } = await world.start();
    await loadBalancers.ensure(service(1, NLB), await world.launchNodes(1), call);
    const found = await orphans.list(listing(), call);
    expect(found).toHaveLength(4);
    world.aws.clearCalls();
    expect(await orphans.delete(found, listing(service(1, NLB)), call)).toEqual([]);
    expect(world.mutations()).toEqual([]);
  });

  test('under the documented policy, are only those whose owner can be proved', async () => {
    const nodes = await world.launchNodes(1);
    const { loadBalancers, orphans } = await world.start();
    for (const each of [service(1), service(2, NLB)]) await loadBalancers.ensure(each, nodes, call);
    world.aws.faults.allowOnlyDocumentedPolicy();
    const asking = recordingCall();
    const found = await orphans.list(listing(), asking);
    expect(found.map(({ resource }) => resource)).toEqual([
      'classic load balancer',
      'inbound rule',
      'security group',
    ]);
    expect(asking.warnings.map(({ message }) => message)).toEqual([
      expect.stringContaining('DescribeTags'),
    ]);
  });
});

describe('diagnostics', () => {
  async function problems(facts: Partial<ClusterFacts>, keys?: GlobalKeys) {
    const { diagnostics } = await world.start(keys);
    const before = await world.aws.inventory();
    const findings = await diagnostics.diagnose(
      { nodes: [], services: [], routesEnabled: true, ...facts },
      call,
    );
    expect(await world.aws.inventory()).toEqual(before);
    expect(findings).toContainEqual(expect.objectContaining({ check: 'IAM', status: 'unchecked' }));
    const bad = findings.filter(({ status }) => status === 'warning' || status === 'error');
    for (const { remedy } of bad) expect(remedy).toMatch(/\w+/);
    return bad.map(({ check, status, message }) => `${check}: ${status}: ${message}`);
  }

  test('find nothing wrong with a sound cluster', async () => {
    expect(
      await problems({
        nodes: await world.launchNodes(2),
        services: [service(1), service(2, NLB)],
      }),
    ).toEqual([]);
  });

  test('name each fault', async () => {
    const { ec2 } = world.aws;
    const { zones, routeTableId, nodeSecurityGroupId: GroupId } = world.cluster;
    const untagged = await world.cluster.launchInstance({ tags: {} });
    const nodes = [...(await world.launchNodes(1, { zone: zones[1]!.name })), untagged.node];
    await ec2.createTags({
      Resources: [zones[1]!.publicSubnetId],
      Tags: [{ Key: 'kubernetes.io/cluster/other', Value: 'owned' }],
    });
    await ec2.deleteTags({
      Resources: [routeTableId, zones[1]!.publicSubnetId],
      Tags: [{ Key: 'kubernetes.io/cluster/demo' }],
    });
    const IpRanges = Array.from({ length: 50 }, (_, n) => ({ CidrIp: `192.0.2.${n}/32` }));
    await ec2.authorizeSecurityGroupIngress({
      GroupId,
      IpPermissions: [{ IpProtocol: '-1', IpRanges }],
    });
    world.aws.faults.deny('CreateSecurityGroup', 'DescribeTags');

    const services = [
      service(1, { 'proxy-protocol': 'yes' }),
      service(2, { 'target-node-labels': 'edge' }),
    ];
    expect(await problems({ nodes, services }, { RoleName: 'x' })).toEqual(
      [
        /^config: warning: cloud.conf:6: unknown key RoleName/,
        /^subnets: warning: public .* us-east-1b/,
        /^route table: error: no route table has the tag/,
        /^node security groups: warning: .* uses 51 of the 60/,
        new RegExp(`^backends: warning: .* lacks the tag .*${untagged.privateDnsName}`),
        /^services: error: default\/frontend-1: .*proxy-protocol/,
        /^services: warning: default\/frontend-2: .*every Node/,
        /^IAM: warning: elasticloadbalancing:DescribeTags is denied/,
        /^IAM: error: ec2:CreateSecurityGroup is denied/,
      ].map((pattern): unknown => expect.stringMatching(pattern)),
    );
  });

  test('go on when a read is denied, and notice a wrong cluster ID', async () => {
    world.aws.settings.policyClusters = ['typo'];
    const nodes = await world.launchNodes(1);
    world.aws.faults.deny('DescribeSubnets');
    expect(
      await problems({ nodes, routesEnabled: false }, { KubernetesClusterID: 'typo' }),
    ).toEqual([
      "cluster tag: error: no Node's instance has the tag kubernetes.io/cluster/typo",
      expect.stringMatching(/^backends: warning/),
      'IAM: error: ec2:DescribeSubnets is denied',
    ]);
  });
});
