import { describe, expect, test } from 'vitest';
import { certificateArn } from '../../src/aws/index.js';
import { useOneBalancer } from './balancers.js';
import { recordingCall } from './harness.js';
import { NLB, service, tcp, udp } from './services.js';

const { world, call, setUp, balancer } = useOneBalancer();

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
      world.useOurPolicy();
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

  test('does not get a former group back because a list lags', async () => {
    const { ensure } = await setUp();
    const [old, next] = [await world.createGroup('old'), await world.createGroup('next')];
    await ensure(service(1, { 'security-groups': old }));
    await ensure(service(1, { 'security-groups': next }));
    world.aws.faults.intercept('DescribeLoadBalancers', async (request, send) => {
      const reply = await send(request);
      return { ...reply, body: reply.body.replaceAll(next, old) };
    });
    call.changes.length = 0;
    await ensure(service(1, { 'security-groups': next }));
    const regroupings = call.changes.filter(({ resource }) => resource.endsWith('groups'));
    expect(regroupings.map(({ after, doubt }) => [after, doubt])).toEqual([[[next], undefined]]);
  });

  test('doubts that a subnet has lost its route until the Service is edited', async () => {
    const { ensure, loadBalancers } = await setUp();
    const SubnetId = await world.addSubnet('public-b', 'us-east-1b', '10.0.1.0/24');
    const doubts = async (wanted: ReturnType<typeof service>, planning: boolean) => {
      const asking = recordingCall({ planning });
      await loadBalancers.ensure(wanted, [], asking);
      return asking.changes.filter(({ action }) => action === 'delete').map(({ doubt }) => doubt);
    };
    await ensure(service(1), []);
    const { ec2 } = world.aws;
    const { RouteTables } = await ec2.describeRouteTables({
      RouteTableIds: [world.cluster.publicRouteTableId],
    });
    const association = RouteTables![0]!.Associations!.find((each) => each.SubnetId === SubnetId);
    await ec2.disassociateRouteTable({ AssociationId: association!.RouteTableAssociationId });
    expect(await doubts(service(1), true)).toEqual([expect.stringContaining(SubnetId)]);
    expect(await doubts(service(1, { 'connection-idle-timeout': '90' }), false)).toEqual([
      undefined,
    ]);
    expect((await balancer()).subnets).toEqual(['public-a']);
  });

  test('swaps a subnet only while it has another', async () => {
    const { ensure, reasons } = await setUp();
    await world.addSubnet('spare', 'us-east-1a', '10.0.50.0/24');
    await world.addSubnet('public-b', 'us-east-1b', '10.0.1.0/24');
    await ensure(service(1, { subnets: 'public-a' }));
    expect(await reasons(service(1, { subnets: 'spare' }))).toEqual(['SubnetsNotChanged']);
    expect(await reasons(service(1, { subnets: 'spare, public-b' }))).toEqual([]);
    expect((await balancer()).subnets).toEqual(['public-b', 'spare']);
  });
});

describe('NLB', () => {
  test.each(['denied', 'pinned'])('says that it cannot gain a zone when %s', async (why) => {
    world.useOurPolicy();
    const { nodes, loadBalancers } = await setUp();
    const { AllocationId } = await world.aws.ec2.allocateAddress({ Domain: 'vpc' });
    const wanted = service(
      1,
      why === 'pinned' ? { ...NLB, 'eip-allocations': AllocationId! } : NLB,
    );
    if (why === 'denied') world.aws.faults.allowOnlyDocumentedPolicy();
    await loadBalancers.ensure(wanted, nodes, call);
    const subnetId = await world.addSubnet('public-b', 'us-east-1b', '10.0.1.0/24');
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
    await world.cluster.enableIpv6();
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
    world.useOurPolicy();
    const { reasons } = await setUp();
    const dual = service(1, NLB, { ipFamilies: ['IPv4', 'IPv6'] });
    expect(await reasons(dual)).toEqual(['IPv6NotEnabled']);
    await world.cluster.enableIpv6();
    expect(await reasons(dual)).toEqual([]);
    expect(await balancer()).toMatchObject({ ipAddressType: 'dualstack' });
    await reasons(service(1, NLB));
    expect(await balancer()).toMatchObject({ ipAddressType: 'ipv4' });
  });

  test('sets target group attributes, or says once that it may not', async () => {
    world.useOurPolicy();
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
