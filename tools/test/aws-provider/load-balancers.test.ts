import { type CloudService, InvalidRequestError } from '@outtree/cloud-provider-api';
import { describe, expect, test } from 'vitest';
import { certificateArn, editReply, type GlobalKeys } from '../../src/aws/index.js';
import { recordingCall, useAws } from './harness.js';
import { KINDS, nameOf, NLB, service, tcp, udp } from './services.js';

const world = useAws({ zones: 1 });
const call = recordingCall();

async function setUp(keys?: GlobalKeys) {
  const nodes = await world.launchNodes(2);
  const { loadBalancers } = await world.start(keys);
  const ensure = (wanted: CloudService) => loadBalancers.ensure(wanted, nodes, call);
  const reasons = async (wanted: CloudService) =>
    (await ensure(wanted)).unapplied.map(({ reason }) => reason);
  return { nodes, loadBalancers, ensure, reasons };
}

async function balancer() {
  const { classicLoadBalancers, networkLoadBalancers } = await world.aws.inventory();
  const all = [...classicLoadBalancers, ...networkLoadBalancers];
  expect(all).toHaveLength(1);
  return all[0]!;
}

async function backends() {
  const { classicLoadBalancers, targetGroups } = await world.aws.inventory();
  return classicLoadBalancers[0]?.instances ?? targetGroups[0]!.targets.map(({ id }) => id);
}

async function addSubnet(name: string, zone: string, CidrBlock: string) {
  const tags = { Name: name, 'kubernetes.io/role/elb': '1', ...world.cluster.clusterTag };
  const { Subnet } = await world.aws.ec2.createSubnet({
    VpcId: world.cluster.vpcId,
    AvailabilityZone: zone,
    CidrBlock,
    TagSpecifications: [
      {
        ResourceType: 'subnet',
        Tags: Object.entries(tags).map(([Key, Value]) => ({ Key, Value })),
      },
    ],
  });
  const SubnetId = Subnet!.SubnetId!;
  await world.aws.ec2.associateRouteTable({
    SubnetId,
    RouteTableId: world.cluster.publicRouteTableId,
  });
  return SubnetId;
}

async function enableIpv6() {
  const { vpcId: VpcId, zones } = world.cluster;
  await world.aws.ec2.associateVpcCidrBlock({ VpcId, AmazonProvidedIpv6CidrBlock: true });
  const SubnetId = zones[0].publicSubnetId;
  await world.aws.ec2.associateSubnetCidrBlock({ SubnetId, Ipv6CidrBlock: '2600:1f18::/64' });
}

describe.each(KINDS)('%s', (_, kind) => {
  test('repairs a lost listener, node rule and load balancer', async () => {
    const { ensure } = await setUp();
    const wanted = service(1, kind, { ports: [tcp(80, 30080), tcp(81, 30081)] });
    await ensure(wanted);
    const intact = await world.aws.inventory();
    const { ec2, elb, elbv2 } = world.aws;
    const LoadBalancerName = nameOf(wanted);
    const LoadBalancerArn = (await elbv2.describeLoadBalancers({})).LoadBalancers?.[0]
      ?.LoadBalancerArn;
    const GroupId = world.cluster.nodeSecurityGroupId;

    const damages = [
      async () => {
        if (!LoadBalancerArn)
          return elb.deleteLoadBalancerListeners({ LoadBalancerName, LoadBalancerPorts: [81] });
        const { Listeners } = await elbv2.describeListeners({ LoadBalancerArn });
        return elbv2.deleteListener({ ListenerArn: Listeners![0]!.ListenerArn });
      },
      async () => {
        const { SecurityGroups } = await ec2.describeSecurityGroups({ GroupIds: [GroupId] });
        await ec2.revokeSecurityGroupIngress({
          GroupId,
          IpPermissions: SecurityGroups![0]!.IpPermissions,
        });
        const IpPermissions = [{ IpProtocol: '-1', UserIdGroupPairs: [{ GroupId }] }];
        return ec2.authorizeSecurityGroupIngress({ GroupId, IpPermissions });
      },
      () =>
        LoadBalancerArn
          ? elbv2.deleteLoadBalancer({ LoadBalancerArn })
          : elb.deleteLoadBalancer({ LoadBalancerName }),
    ];
    for (const damage of damages) {
      await damage();
      expect(await world.aws.inventory()).not.toEqual(intact);
      await ensure(wanted);
      expect(await world.aws.inventory()).toEqual(intact);
    }
  });

  test('follows Node labels, and keeps a backend that EC2 forgets for a while', async () => {
    const { nodes, loadBalancers } = await setUp();
    const wanted = service(1, { ...kind, 'target-node-labels': 'edge' });
    const edge = nodes.map((node) => ({
      ...node,
      metadata: { ...node.metadata, labels: { edge: 'yes' } },
    }));
    await loadBalancers.ensure(wanted, [edge[0]!, nodes[1]!], call);
    expect(await backends()).toEqual(['node-1']);
    await loadBalancers.updateBackends!(wanted, [nodes[0]!, edge[1]!], call);
    expect(await backends()).toEqual(['node-2']);

    world.aws.faults.hide(nodes[1]!.spec.providerID.split('/').at(-1)!);
    world.aws.clearCalls();
    await (await world.start()).loadBalancers.ensure(wanted, [edge[1]!], call);
    expect(world.mutations()).toEqual([]);
  });

  test('leaves out stopped and untagged instances, and says why of the latter', async () => {
    const { nodes, loadBalancers } = await setUp();
    const [stopped, untagged] = [
      await world.cluster.launchInstance(),
      await world.cluster.launchInstance({ tags: {} }),
    ];
    await world.aws.ec2.stopInstances({ InstanceIds: [stopped.id] });
    const asking = recordingCall();
    await loadBalancers.ensure(service(1, kind), [...nodes, stopped.node, untagged.node], asking);
    expect(await backends()).toEqual(['node-1', 'node-2']);
    expect(asking.warnings.map(({ message }) => message)).toEqual([
      expect.stringContaining(untagged.privateDnsName),
    ]);
  });

  test('stays in its subnet when another is tagged, and avoids a full one', async () => {
    const { ensure, loadBalancers } = await setUp();
    const ids = {
      'public-a': world.cluster.zones[0].publicSubnetId,
      spare: await addSubnet('spare', 'us-east-1a', '10.0.50.0/24'),
    };
    const [[, lowest], [higher]] = Object.entries(ids).sort((a, b) => (a[1] < b[1] ? -1 : 1)) as [
      [string, string],
      [string, string],
    ];
    const free = world.aws.faults.intercept('DescribeSubnets', async (request, next) =>
      editReply(await next(request), 'subnetId', (subnet, id) => {
        if (id === lowest) subnet.availableIpAddressCount = '7';
      }),
    );
    await ensure(service(1, kind));
    free();
    await ensure(service(1, kind, { ports: [tcp(8080, 30001)] }));
    expect(await balancer()).toMatchObject({ subnets: [higher], listeners: [{ port: 8080 }] });
    await loadBalancers.delete(service(1), call);
    await ensure(service(1, kind));
    expect((await balancer()).subnets).not.toEqual([higher]);
  });

  test("gains a new Node's zone under the same host name", async () => {
    const { nodes, ensure, loadBalancers } = await setUp();
    const { ingress } = await ensure(service(1, kind));
    const subnetId = await addSubnet('public-b', 'us-east-1b', '10.0.1.0/24');
    const { node } = await world.cluster.launchInstance({ subnetId });
    await loadBalancers.updateBackends!(service(1, kind), [...nodes, node], call);
    expect((await balancer()).subnets).toEqual(['public-a', 'public-b']);
    expect(await backends()).toHaveLength(3);
    expect(await loadBalancers.get(service(1, kind), call)).toEqual(ingress);
  });

  test('says that it is still public, and is replaced only on request', async () => {
    const { ensure, loadBalancers, nodes } = await setUp();
    await ensure(service(1, kind));
    world.aws.clearCalls();
    const internal = { ...kind, internal: 'true' };
    expect((await ensure(service(1, internal))).unapplied[0]!.message).toContain('still public');
    const doomed = service(1, { ...internal, 'allow-replacement': 'true', subnets: 'nowhere' });
    await expect(ensure(doomed)).rejects.toThrow('"nowhere"');
    expect(world.mutations()).toEqual([]);
    const replaceable = service(1, { ...internal, 'allow-replacement': 'true' });
    const [plan, real] = [recordingCall({ planning: true }), recordingCall()];
    await loadBalancers.ensure(replaceable, nodes, plan);
    expect((await loadBalancers.ensure(replaceable, nodes, real)).unapplied).toEqual([]);
    const steps = ({ changes }: typeof call) =>
      changes.map(({ action, resource }) => [action, resource]);
    expect(steps(plan)).toEqual(steps(real));
    expect(await balancer()).toMatchObject({ scheme: 'internal', subnets: ['private-a'] });
    expect(await backends()).toHaveLength(2);
  });

  test('changes its kind only on request, and a bad annotation changes nothing', async () => {
    const { ensure, loadBalancers } = await setUp();
    const other = 'type' in kind ? {} : NLB;
    await ensure(service(1, other));
    const expected = await world.aws.inventory();
    await loadBalancers.delete(service(1), call);
    await ensure(service(1, kind));
    world.aws.clearCalls();
    await expect(ensure(service(1, other))).rejects.toThrow(InvalidRequestError);
    const bad = service(
      1,
      { ...kind, 'healthcheck-interval': 'soon' },
      { ports: [tcp(81, 30081)] },
    );
    await expect(ensure(bad)).rejects.toThrow(
      'healthcheck-interval is "soon"; it must be a whole number from 5',
    );
    expect(world.mutations()).toEqual([]);
    await ensure(service(1, { ...other, 'allow-replacement': 'true' }));
    expect(await world.aws.inventory()).toEqual(expected);
  });
});

describe('classic ELB', () => {
  test('is not mistaken for an NLB by its host name', async () => {
    const { ensure, reasons } = await setUp();
    await ensure(service(1));
    const ingress = [{ hostname: 'a1-2.cn-north-1.elb.amazonaws.com.cn' }];
    expect(await reasons({ ...service(1), status: { loadBalancer: { ingress } } })).toEqual([]);
  });

  test.each([true, false])(
    'keeps its listener if a new certificate is refused (in place: %s)',
    async (inPlace) => {
      const { ensure } = await setUp();
      await ensure(service(1, { 'ssl-cert': certificateArn('old') }));
      if (!inPlace) world.aws.faults.allowOnlyDocumentedPolicy();
      world.aws.faults.fail(({ params }) => Object.values(params).includes(certificateArn('bad')), {
        code: 'CertificateNotFound',
      });
      await expect(ensure(service(1, { 'ssl-cert': certificateArn('bad') }))).rejects.toThrow(
        'CertificateNotFound',
      );
      expect((await balancer()).listeners).toMatchObject([{ certificate: certificateArn('old') }]);
      await ensure(service(1, { 'ssl-cert': certificateArn('new') }));
      expect((await balancer()).listeners).toMatchObject([{ certificate: certificateArn('new') }]);
      expect(world.mutations().includes('DeleteLoadBalancerListeners')).toBe(!inPlace);
    },
  );

  test('swaps a subnet only while it has another', async () => {
    const { ensure, reasons } = await setUp();
    await addSubnet('spare', 'us-east-1a', '10.0.50.0/24');
    await addSubnet('public-b', 'us-east-1b', '10.0.1.0/24');
    await ensure(service(1, { subnets: 'public-a' }));
    expect(await reasons(service(1, { subnets: 'spare' }))).toEqual(['SubnetsNotChanged']);
    expect(await reasons(service(1, { subnets: 'spare, public-b' }))).toEqual([]);
    expect((await balancer()).subnets).toEqual(['public-b', 'spare']);
  });
});

describe('NLB', () => {
  test.each(['denied', 'pinned'])('says that it cannot gain a zone when %s', async (why) => {
    const { nodes, loadBalancers } = await setUp();
    const { AllocationId } = await world.aws.ec2.allocateAddress({ Domain: 'vpc' });
    const wanted = service(
      1,
      why === 'pinned' ? { ...NLB, 'eip-allocations': AllocationId! } : NLB,
    );
    if (why === 'denied') world.aws.faults.allowOnlyDocumentedPolicy();
    await loadBalancers.ensure(wanted, nodes, call);
    const subnetId = await addSubnet('public-b', 'us-east-1b', '10.0.1.0/24');
    const { node } = await world.cluster.launchInstance({ subnetId });
    const { unapplied } = await loadBalancers.ensure(wanted, [...nodes, node], call);
    expect(unapplied.map(({ message }) => message)).toEqual([
      expect.stringContaining('us-east-1b'),
    ]);
    expect((await balancer()).subnets).toEqual(['public-a']);
  });

  test('serves TCP and UDP on one port', async () => {
    const { ensure } = await setUp();
    await ensure(service(1, NLB, { ports: [tcp(53, 30053), udp(53, 30053)] }));
    expect((await balancer()).listeners).toMatchObject([{ port: 53, protocol: 'TCP_UDP' }]);
    expect(await world.rules()).toEqual([
      'all nodes',
      'icmp 3 0.0.0.0/0',
      'tcp 30053 0.0.0.0/0',
      'udp 30053 0.0.0.0/0',
    ]);
  });

  test('is dual-stack with a security group that holds IPv6 clients to their range', async () => {
    const { reasons } = await setUp();
    await enableIpv6();
    const spec = {
      ipFamilies: ['IPv4', 'IPv6'],
      loadBalancerSourceRanges: ['192.0.2.0/24', '2001:DB8:0::1/32'],
    };
    expect(await reasons(service(1, NLB, spec))).toEqual([]);
    const { securityGroups, ...rest } = await balancer();
    expect(rest).toMatchObject({ ipAddressType: 'dualstack' });
    expect(await world.rules(securityGroups[0])).toEqual([
      'icmp 3 192.0.2.0/24',
      'icmpv6 2 2001:db8::/32',
      'tcp 80 192.0.2.0/24',
      'tcp 80 2001:db8::/32',
    ]);
    world.aws.clearCalls();
    await reasons(service(1, NLB, spec));
    expect(world.mutations()).toEqual([]);
  });

  test('becomes dual-stack once its subnets allow, and goes back', async () => {
    const { reasons } = await setUp();
    const dual = service(1, NLB, { ipFamilies: ['IPv4', 'IPv6'] });
    expect(await reasons(dual)).toEqual(['IPv6NotEnabled']);
    await enableIpv6();
    expect(await reasons(dual)).toEqual([]);
    expect(await balancer()).toMatchObject({ ipAddressType: 'dualstack' });
    await reasons(service(1, NLB));
    expect(await balancer()).toMatchObject({ ipAddressType: 'ipv4' });
  });

  test('sets target group attributes, or says once that it may not', async () => {
    const { reasons } = await setUp();
    const wanted = service(1, {
      ...NLB,
      'target-group-attributes': 'proxy_protocol_v2.enabled=true',
    });
    const allow = world.aws.faults.allowOnlyDocumentedPolicy(
      'DescribeTags',
      'DescribeTargetGroupAttributes',
    );
    for (let n = 0; n < 2; n++) expect(await reasons(wanted)).toEqual(['PermissionMissing']);
    expect(world.logged).toEqual([expect.stringContaining('ModifyTargetGroupAttributes')]);
    allow();
    world.skippedMs = 3_600_000;
    expect(await reasons(wanted)).toEqual([]);
    expect((await world.aws.inventory()).targetGroups[0]!.attributes).toMatchObject({
      'proxy_protocol_v2.enabled': 'true',
    });
  });

  test('applies a health check timeout when it is edited', async () => {
    const { reasons } = await setUp();
    await reasons(service(1, NLB));
    expect(await reasons(service(1, { ...NLB, 'healthcheck-timeout': '7' }))).toEqual([]);
    expect((await world.aws.inventory()).targetGroups[0]!.healthCheck.timeout).toBe(7);
  });

  test('with deletion protection, keeps serving', async () => {
    const { ensure, loadBalancers } = await setUp();
    await ensure(service(1, NLB));
    const { LoadBalancerArn } = (await world.aws.elbv2.describeLoadBalancers({}))
      .LoadBalancers![0]!;
    const Attributes = [{ Key: 'deletion_protection.enabled', Value: 'true' }];
    await world.aws.elbv2.modifyLoadBalancerAttributes({ LoadBalancerArn, Attributes });
    world.aws.clearCalls();
    await expect(loadBalancers.delete(service(1, NLB), call)).rejects.toThrow(
      'deletion protection',
    );
    expect(world.mutations()).toEqual([]);
  });
});
