import { describe, expect, test } from 'vitest';
import { certificateArn } from '../../src/aws/index.js';
import { useOneBalancer } from './balancers.js';
import { recordingCall } from './harness.js';
import { KINDS, nameOf, NLB, service, tcp, udp } from './services.js';
import { paths } from './traffic.js';

const { world, call, setUp, restart, balancer, nlb } = useOneBalancer();

const name = nameOf(service(1));
const MANAGED = { NLBSecurityGroupMode: 'Managed' };
const OPTED_IN = { ApplyIgnoredSettings: true };
const RANGED = { loadBalancerSourceRanges: ['192.0.2.0/24'] };
const DUAL = { ipFamilies: ['IPv4', 'IPv6'] };
const STRANGER = { client: '203.0.113.0/24' };

describe.each(KINDS)('%s', (_, kind) => {
  test('follows the scheme annotation when new, and says so when it cannot', async () => {
    const { nodes, ensure, loadBalancers } = await setUp();
    await ensure(service(1, { ...kind, scheme: 'internal' }));
    expect(await balancer()).toMatchObject({ scheme: 'internal' });
    await loadBalancers.delete(service(1, kind), call);

    await ensure(service(1, kind));
    const { reasons } = await restart(nodes);
    world.aws.clearCalls();
    const replaceable = { ...kind, scheme: 'internal', 'allow-replacement': 'true' };
    expect(await reasons(service(1, replaceable))).toEqual([
      'SchemeNotChanged',
      'SettingNotAdopted',
    ]);
    expect(world.mutations()).toEqual([]);
    expect(await reasons(service(1, { ...replaceable, scheme: 'Internal' }))).toEqual([]);
    expect(await balancer()).toMatchObject({ scheme: 'internal' });
  });

  test('admits a prefix list in place of everyone, but not merely by taking over', async () => {
    const { nodes, ensure } = await setUp();
    const client = await world.createPrefixList();
    const listed = service(1, { ...kind, 'security-group-prefix-lists': client });
    await ensure(service(1, kind));
    expect(await (await restart(nodes)).reasons(listed)).toEqual(['SettingNotAdopted']);
    expect(await paths(world.aws, name, STRANGER)).toHaveLength(2);

    await (await restart(nodes, OPTED_IN)).ensure(listed);
    expect(await (await restart(nodes)).reasons(listed)).toEqual([]);
    expect(await paths(world.aws, name, STRANGER)).toEqual([]);
    expect(await paths(world.aws, name, { client })).toHaveLength(2);
  });

  test('is not opened to everyone by a prefix list that came while no one watched', async () => {
    const { nodes, ensure } = await setUp();
    await ensure(service(1, kind, RANGED));
    const listed = { ...kind, 'security-group-prefix-lists': await world.createPrefixList() };
    expect(await (await restart(nodes)).reasons(service(1, listed))).toEqual([]);
    expect(await paths(world.aws, name, STRANGER)).toEqual([]);
  });

  test('does not begin TLS on a port that upstream misread, merely by taking over', async () => {
    const { nodes, ensure } = await setUp();
    const secure = (ports: string) =>
      service(
        1,
        { ...kind, 'ssl-cert': certificateArn(), 'ssl-ports': ports },
        { ports: [tcp(443, 30001), tcp(8443, 30002)] },
      );
    await ensure(secure('443'));
    const { reasons } = await restart(nodes);
    world.aws.clearCalls();
    expect(await reasons(secure('443, 8443'))).toEqual(['SettingNotAdopted']);
    expect(world.mutations()).toEqual([]);
    await reasons(secure('443,  8443'));
    expect(await (await restart(nodes)).reasons(secure('443, 8443'))).toEqual([]);
    expect((await balancer()).listeners.map(({ certificate }) => certificate)).toEqual([
      certificateArn(),
      certificateArn(),
    ]);
  });

  test('leaves ElbSecurityGroup alone when the Nodes have it too, and says what it lacks', async () => {
    const id = await world.createGroup('both', world.cluster.clusterTag);
    const { node } = await world.cluster.launchInstance({ securityGroupIds: [id] });
    const { reasons } = await restart([node], { ElbSecurityGroup: id });
    expect(await reasons(service(1, kind))).toEqual(['NodeRulesNotManaged']);
    expect(await world.rules('both')).toEqual([]);
  });

  test('names the Nodes that get no traffic', async () => {
    const { nodes, loadBalancers } = await setUp();
    const { Subnet } = await world.aws.ec2.createSubnet({
      VpcId: world.cluster.vpcId,
      AvailabilityZone: 'us-east-1b',
      CidrBlock: '10.0.60.0/24',
    });
    const { node: afar } = await world.cluster.launchInstance({ subnetId: Subnet!.SubnetId });
    const asking = recordingCall();
    await loadBalancers.ensure(
      service(1, kind),
      [...nodes, afar, { metadata: { name: 'bare' } }],
      asking,
    );
    expect(asking.warnings.map(({ message }) => message)).toEqual([
      expect.stringMatching(/^bare get.* no EC2 instance/),
      expect.stringMatching(`^${afar.metadata.name} .* no subnet in us-east-1b`),
    ]);
  });
});

test("a classic ELB says that the user's group, not its source ranges, decides who gets in", async () => {
  const { reasons } = await setUp();
  const given = { 'security-groups': await world.createGroup('given') };
  expect(await reasons(service(1, given, RANGED))).toEqual(['SourceRangesNotEnforced']);
});

test("taking over tags a classic ELB as upstream would, and leaves its group's tags", async () => {
  const { nodes, ensure } = await setUp();
  await ensure(service(1));
  const { reasons } = await restart(nodes);
  world.aws.clearCalls();
  for (let n = 0; n < 2; n++)
    expect(await reasons(service(1, { 'additional-resource-tags': 'team=web' }))).toEqual([
      'SettingNotAdopted',
    ]);
  expect(world.mutations()).toEqual(['AddTags']);
});

describe('NLB', () => {
  const HIDDEN = { ...NLB, 'target-group-attributes': 'preserve_client_ip.enabled=false' };
  const groupAttributes = async () => (await world.aws.inventory()).targetGroups[0]!.attributes;

  test('keeps IPv6 that was turned on by hand, and says that it passes the ranges', async () => {
    const { nodes, ensure } = await setUp();
    await world.cluster.enableIpv6();
    await ensure(service(1, NLB, RANGED));
    await world.aws.elbv2.setIpAddressType({ ...(await nlb()), IpAddressType: 'dualstack' });
    world.aws.clearCalls();
    for (const spec of [RANGED, { ...RANGED, ...DUAL }])
      expect(await (await restart(nodes)).reasons(service(1, NLB, spec))).toEqual([
        'SourceRangesNotEnforced',
      ]);
    expect(world.mutations()).toEqual([]);
  });

  test('gains IPv6 only with a route, and not merely by taking over', async () => {
    world.useOurPolicy();
    const { nodes, ensure } = await setUp();
    await world.cluster.enableIpv6({ route: false });
    const dual = service(1, NLB, DUAL);
    expect((await ensure(dual)).unapplied[0]!.message).toContain('no IPv6 route');
    const { publicRouteTableId: RouteTableId, internetGatewayId: GatewayId } = world.cluster;
    await world.aws.ec2.createRoute({ RouteTableId, GatewayId, DestinationIpv6CidrBlock: '::/0' });
    const { reasons } = await restart(nodes);
    expect(await reasons(dual)).toEqual(['SettingNotAdopted']);
    expect(await balancer()).toMatchObject({ ipAddressType: 'ipv4' });
    for (const ipAddressType of ['dualstack', 'ipv4']) {
      expect(await reasons(service(1, { ...NLB, 'ip-address-type': ipAddressType }, DUAL))).toEqual(
        [],
      );
      expect(await balancer()).toMatchObject({ ipAddressType });
    }
  });

  test("that hides its clients' addresses gets a group that holds them to the ranges", async () => {
    world.useOurPolicy();
    const { reasons } = await setUp();
    expect(await reasons(service(1, HIDDEN, RANGED))).toEqual([]);
    expect(await groupAttributes()).toMatchObject({ 'preserve_client_ip.enabled': 'false' });
    expect(await world.rules((await balancer()).securityGroups[0])).toContain(
      'tcp 80 192.0.2.0/24',
    );
    expect(await paths(world.aws, name, STRANGER)).toEqual([]);
  });

  test('without a group does not begin to hide them', async () => {
    const { reasons } = await setUp();
    await reasons(service(1, NLB, RANGED));
    expect(await reasons(service(1, HIDDEN, RANGED))).toEqual(['SourceRangesNotEnforced']);
    expect(await groupAttributes()).toMatchObject({ 'preserve_client_ip.enabled': 'true' });
  });

  test("with the user's group is held to the ranges by the Nodes, as under upstream", async () => {
    const { reasons } = await setUp(MANAGED);
    const GroupId = await world.createGroup('open');
    const IpPermissions = [{ IpProtocol: '-1', IpRanges: [{ CidrIp: '0.0.0.0/0' }] }];
    await world.aws.ec2.authorizeSecurityGroupIngress({ GroupId, IpPermissions });
    const given = { ...NLB, 'security-groups': GroupId };
    await reasons(service(1, given));
    expect(await paths(world.aws, name, STRANGER)).toHaveLength(2);
    expect(await reasons(service(1, given, RANGED))).toEqual([]);
    expect(await reasons(service(2, given))).toEqual([]);
    expect(await paths(world.aws, name, STRANGER)).toEqual([]);
    expect(await paths(world.aws, name)).toHaveLength(2);
    expect(await paths(world.aws, nameOf(service(2)), STRANGER)).toHaveLength(2);

    // A classic ELB can only be admitted by its group.
    await reasons(service(3, { 'security-groups': GroupId }));
    expect(await reasons(service(1, given, RANGED))).toEqual(['SourceRangesNotEnforced']);
  });

  test("says when the Nodes' rules do not hold clients to the ranges", async () => {
    const { nodes, reasons } = await setUp();
    const ranged = service(1, NLB, RANGED);
    const unmanaged = await restart(nodes, { DisableSecurityGroupIngress: true });
    expect(await unmanaged.reasons(ranged)).toEqual(['SourceRangesNotEnforced']);
    expect(await reasons(ranged)).toEqual([]);
    await world.aws.ec2.authorizeSecurityGroupIngress({
      GroupId: world.cluster.nodeSecurityGroupId,
      IpPermissions: [
        { IpProtocol: 'tcp', FromPort: 30000, ToPort: 32767, IpRanges: [{ CidrIp: '0.0.0.0/0' }] },
      ],
    });
    expect(await reasons(ranged)).toEqual(['SourceRangesNotEnforced']);
  });

  test('says that they are hidden also once the annotation has gone', async () => {
    world.useOurPolicy();
    const { reasons } = await setUp();
    await reasons(service(1, HIDDEN));
    expect(await reasons(service(1, NLB, RANGED))).toEqual(['SourceRangesNotEnforced']);
  });

  test("that has upstream's rules by address gives them up when it hides its clients", async () => {
    const { nodes, ensure } = await setUp(MANAGED);
    await ensure(service(1, NLB, RANGED));
    const { ec2 } = world.aws;
    const GroupId = world.cluster.nodeSecurityGroupId;
    const { SecurityGroups } = await ec2.describeSecurityGroups({ GroupIds: [GroupId] });
    await ec2.revokeSecurityGroupIngress({
      GroupId,
      IpPermissions: SecurityGroups![0]!.IpPermissions,
    });
    const rule = (
      IpProtocol: string,
      FromPort: number,
      ToPort: number,
      CidrIp: string,
      purpose: string,
    ) => ({
      ...{ IpProtocol, FromPort, ToPort },
      IpRanges: [{ CidrIp, Description: `kubernetes.io/rule/nlb/${purpose}` }],
    });
    const IpPermissions = [
      rule('tcp', 30001, 30001, '192.0.2.0/24', `client=${name}`),
      rule('tcp', 30001, 30001, '10.0.0.0/24', `health=${name}`),
      rule('icmp', 3, 4, '192.0.2.0/24', 'mtu'),
    ];
    await ec2.authorizeSecurityGroupIngress({ GroupId, IpPermissions });
    const { reasons } = await restart(nodes, MANAGED);
    world.aws.clearCalls();
    await reasons(service(1, NLB, RANGED));
    expect(world.mutations()).toEqual([]);
    await reasons(service(1, HIDDEN, RANGED));
    expect(await world.rules()).toEqual([`all ${(await balancer()).securityGroups[0]!}`]);
  });

  test('probes kube-proxy for a UDP port, and reports a probe from before that cannot pass', async () => {
    const { nodes, reasons } = await setUp();
    const dns = service(1, NLB, { ports: [udp(53, 30053)] });
    expect(await reasons(dns)).toEqual([]);
    expect((await world.aws.inventory()).targetGroups[0]!.healthCheck.port).toBe('10256');
    expect(await world.rules()).toContain('tcp 10256 10.0.0.0/24');

    const [{ TargetGroupArn }] = (await world.aws.elbv2.describeTargetGroups({})).TargetGroups as [
      { TargetGroupArn: string },
    ];
    await world.aws.elbv2.modifyTargetGroup({ TargetGroupArn, HealthCheckPort: 'traffic-port' });
    const asking = recordingCall();
    await (await restart(nodes)).loadBalancers.ensure(dns, nodes, asking);
    expect(asking.warnings).toMatchObject([{ reason: 'HealthCheckCannotPass' }]);
    expect(world.count('ModifyTargetGroup')).toBe(0);
  });

  test('serves several certificates, and spares one that was added by hand', async () => {
    world.useOurPolicy();
    const { ensure } = await setUp();
    const [a, b, c, byHand] = ['a', 'b', 'c', 'by-hand'].map((each) => certificateArn(each));
    await ensure(service(1, { ...NLB, 'ssl-cert': `${a!}, ${b!}` }));
    const { Listeners } = await world.aws.elbv2.describeListeners(await nlb());
    const Certificates = [{ CertificateArn: byHand }];
    await world.aws.elbv2.addListenerCertificates({
      ListenerArn: Listeners![0]!.ListenerArn,
      Certificates,
    });
    await expect(ensure(service(1, { ...NLB, 'ssl-cert': `${a!},${c!}-typo` }))).rejects.toThrow(
      'CertificateNotFound',
    );
    expect((await balancer()).listeners).toMatchObject([{ moreCertificates: [b, byHand].sort() }]);
    await ensure(service(1, { ...NLB, 'ssl-cert': `${a!},${c!}` }));
    expect((await balancer()).listeners).toMatchObject([
      { certificate: a, moreCertificates: [c, byHand].sort() },
    ]);
  });

  const BASE = { ...NLB, 'ssl-cert': certificateArn(), 'healthcheck-protocol': 'HTTP' };
  test.each([
    ['alpn-policy', 'HTTP2Only', 'http2preferred', '"alpnPolicy":"HTTP2Preferred"'],
    ['additional-resource-tags', 'team=ops', 'team=web', '"team":"web"'],
    ['healthcheck-unhealthy-threshold', '4', '5', '"unhealthyThreshold":5'],
    ['healthcheck-success-codes', '200,204', '200-299', '"matcher":"200-299"'],
    [
      'attributes',
      'zonal_shift.config.enabled=true',
      'load_balancing.cross_zone.enabled=true',
      'cross_zone.enabled":"true"',
    ],
    [
      'target-group-attributes',
      'stickiness.enabled=true',
      'deregistration_delay.timeout_seconds=45',
      'timeout_seconds":"45"',
    ],
  ])(
    'takes %s when new, edited or opted in, and else reports it',
    async (suffix, inherited, edited, shown) => {
      world.useOurPolicy();
      const { nodes, ensure, loadBalancers } = await setUp();
      const having = (value: string) => service(1, { ...BASE, [suffix]: value });
      await ensure(having(edited));
      const expected = await world.aws.inventory();
      expect(JSON.stringify(expected)).toContain(shown);
      expect(await (await restart(nodes)).reasons(having(edited))).toEqual([]);

      for (const keys of [{}, OPTED_IN]) {
        await loadBalancers.delete(having(edited), call);
        await ensure(service(1, BASE));
        const { reasons } = await restart(nodes, keys);
        if (keys !== OPTED_IN) {
          world.aws.clearCalls();
          expect(await reasons(having(inherited))).toEqual(['SettingNotAdopted']);
          expect(world.mutations()).toEqual([]);
        }
        expect(await reasons(having(edited))).toEqual([]);
        expect(await world.aws.inventory()).toEqual(expected);
      }
    },
  );

  test('takes an unhealthy threshold that upstream would write with the healthy one', async () => {
    const { nodes, ensure } = await setUp();
    await ensure(service(1, NLB));
    const both = { 'healthcheck-healthy-threshold': '4', 'healthcheck-unhealthy-threshold': '5' };
    expect(await (await restart(nodes)).reasons(service(1, { ...NLB, ...both }))).toEqual([]);
    expect((await world.aws.inventory()).targetGroups[0]!.healthCheck.unhealthyThreshold).toBe(5);
  });

  test('loses a tag that an edit drops from an annotation that was not applied', async () => {
    world.useOurPolicy();
    const { nodes, ensure } = await setUp();
    const tagged = (tags: string) => service(1, { ...NLB, 'additional-resource-tags': tags });
    await ensure(tagged('a=1,b=1'));
    const { reasons } = await restart(nodes);
    for (let n = 0; n < 2; n++)
      expect(await reasons(tagged('a=2,b=1'))).toEqual(['SettingNotAdopted']);
    expect(await reasons(tagged('a=2'))).toEqual([]);
    const { tags } = await balancer();
    expect([tags.a, tags.b]).toEqual(['2', undefined]);
  });

  test('gains a named subnet at an edit, and follows the Nodes while AWS refuses that', async () => {
    world.useOurPolicy();
    const { nodes, ensure } = await setUp();
    await ensure(service(1, NLB));
    await world.addSubnet('public-b', 'us-east-1b', '10.0.1.0/24');
    const placed = (subnets: string) => service(1, { ...NLB, subnets });
    const { reasons, loadBalancers } = await restart(nodes);
    world.aws.clearCalls();
    await loadBalancers.updateBackends!(placed('public-a,public-b'), nodes, call);
    expect(await reasons(placed('public-a,public-b'))).toEqual(['SettingNotAdopted']);
    expect(world.mutations()).toEqual([]);

    world.aws.settings.capacityReservationPending = true;
    expect(await reasons(placed('public-b,public-a'), nodes.slice(1))).toEqual(['ZonesNotAdded']);
    expect(await paths(world.aws, name)).toEqual(['80>node-2:30001']);
    world.aws.settings.capacityReservationPending = false;
    expect(await reasons(placed('public-b,public-a'))).toEqual([]);
    expect((await balancer()).subnets).toEqual(['public-a', 'public-b']);
  });

  test('applies the other attributes when AWS refuses one', async () => {
    world.useOurPolicy();
    const { ensure } = await setUp();
    const mixed = {
      ...NLB,
      'target-group-attributes': 'no_such.key=1,deregistration_delay.timeout_seconds=45',
    };
    await expect(ensure(service(1, mixed))).rejects.toThrow('no_such.key');
    expect(await groupAttributes()).toMatchObject({ 'deregistration_delay.timeout_seconds': '45' });
    expect(await paths(world.aws, name)).toHaveLength(2);
  });

  test('that its annotation protects is deleted only once that is edited', async () => {
    const { nodes, ensure } = await setUp();
    const empty = await world.aws.inventory();
    const guarded = (value: string) =>
      service(1, { ...NLB, attributes: `deletion_protection.enabled=${value}` });
    await ensure(guarded('true'));
    const stale = (await restart(nodes)).loadBalancers;
    await expect(stale.delete(guarded('false'), call)).rejects.toThrow('deletion protection');
    const { loadBalancers } = await restart(nodes);
    await expect(loadBalancers.delete(guarded('true'), call)).rejects.toThrow(
      'deletion protection',
    );
    expect(await paths(world.aws, name)).toHaveLength(2);
    await loadBalancers.delete(guarded('false'), call);
    expect(await world.aws.inventory()).toEqual(empty);
  });
});
