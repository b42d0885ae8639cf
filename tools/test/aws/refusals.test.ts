import type { IpPermission } from '@aws-sdk/client-ec2';
import type { CreateTargetGroupInput } from '@aws-sdk/client-elastic-load-balancing-v2';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { certificateArn } from '../../src/aws/index.js';
import { outcome, useAccount } from './account.js';

const w = useAccount();
const INVALID = 'ValidationError';
const MISCONFIGURED = 'InvalidConfigurationRequest';
const mistyped = `${certificateArn()}x`;
const certificates = (...arns: string[]) => arns.map((CertificateArn) => ({ CertificateArn }));
const TLS = { Protocol: 'TLS', Certificates: certificates(certificateArn()) } as const;
const attributes = (...texts: string[]) =>
  texts.map((text) => ({ Key: text.split('=')[0], Value: text.split('=')[1] }));

let [a1, a2, b1, stopped] = ['', '', '', ''];
beforeAll(async () => {
  const launch = async (zone?: string) => (await w.cluster.launchInstance({ zone })).id;
  [a1, a2, b1, stopped] = [
    await launch(),
    await launch(),
    await launch('us-east-1b'),
    await launch(),
  ];
  await w.aws.ec2.stopInstances({ InstanceIds: [stopped] });
});
beforeEach(() => {
  w.aws.settings.networkLoadBalancers = 1000;
});

const targets = (TargetGroupArn: string | undefined, ids: string[]) => ({
  TargetGroupArn,
  Targets: ids.map((Id) => ({ Id })),
});
const register = (arn: string | undefined, ...ids: string[]) =>
  outcome(w.aws.elbv2.registerTargets(targets(arn, ids)));
const deregister = (arn: string | undefined, ...ids: string[]) =>
  w.aws.elbv2.deregisterTargets(targets(arn, ids));
const states = async (TargetGroupArn?: string) =>
  (await w.aws.elbv2.describeTargetHealth({ TargetGroupArn })).TargetHealthDescriptions!.map(
    ({ TargetHealth }) => TargetHealth!.State,
  );

describe('the API models', () => {
  test('give ELB tags a pattern and a length, and EC2 tags none', async () => {
    for (const [Value, expected] of [
      ['R&D', INVALID],
      ['x'.repeat(257), INVALID],
      ['é 1_.:/=+-@', 'ok'],
    ]) {
      const Tags = [{ Key: 'team', Value }];
      expect(await outcome(w.nlb({ Tags }))).toBe(expected);
      expect(await outcome(w.classic({ Tags }))).toBe(expected);
    }
    const Tags = [{ Key: 'team', Value: 'R&D' }];
    expect(await outcome(w.aws.ec2.createTags({ Resources: [a1], Tags }))).toBe('ok');
  });

  test('give ranges, enums, lengths of lists and required members', async () => {
    const { ec2, elb } = w.aws;
    const idle = { ConnectionSettings: { IdleTimeout: 0 } };
    expect(
      await outcome(
        elb.modifyLoadBalancerAttributes({ ...(await w.classic()), LoadBalancerAttributes: idle }),
      ),
    ).toBe(INVALID);
    expect(await outcome(w.targetGroup({ HealthyThresholdCount: 11 }))).toBe(INVALID);
    expect(await outcome(w.targetGroup({ Protocol: 'tcp' as never }))).toBe(INVALID);
    expect(await outcome(w.nlb({ Tags: [] }))).toBe(INVALID);
    expect(await outcome(ec2.describeSubnets({ MaxResults: 4 }))).toBe('InvalidParameterValue');
    const TagSpecifications = [{ ResourceType: 'disk' as never }];
    expect(
      await outcome(
        ec2.createVolume({ AvailabilityZone: 'us-east-1a', Size: 1, TagSpecifications }),
      ),
    ).toBe('InvalidParameterValue');
    expect(await outcome(ec2.createSecurityGroup({ GroupName: 'g' } as never))).toBe(
      'MissingParameter',
    );
  });
});

describe('a classic load balancer', () => {
  const ssl = (SSLCertificateId: string, InstanceProtocol = 'TCP') => [
    {
      Protocol: 'SSL',
      LoadBalancerPort: 443,
      InstancePort: 30080,
      InstanceProtocol,
      SSLCertificateId,
    },
  ];

  test.each([
    ['TCP:1', 4, 'ok'],
    ['TCP:1', 5, INVALID],
    ['HTTP:1/', 4, 'ok'],
    ['HTTP:1', 4, INVALID],
    ['TCP:1/', 4, INVALID],
  ])('checks %s every 5 s with a timeout of %i: %s', async (Target, Timeout, expected) => {
    const HealthCheck = {
      Target,
      Timeout,
      Interval: 5,
      HealthyThreshold: 2,
      UnhealthyThreshold: 2,
    };
    expect(
      await outcome(w.aws.elb.configureHealthCheck({ ...(await w.classic()), HealthCheck })),
    ).toBe(expected);
  });

  test('needs a certificate that exists, on every call that takes one', async () => {
    const { elb } = w.aws;
    const named = await w.classic();
    const listen = (arn: string) =>
      outcome(elb.createLoadBalancerListeners({ ...named, Listeners: ssl(arn) }));
    expect(await outcome(w.classic({ Listeners: ssl(mistyped) }))).toBe('CertificateNotFound');
    expect(await listen(mistyped)).toBe('CertificateNotFound');
    expect(await listen(certificateArn())).toBe('ok');
    const change = { ...named, LoadBalancerPort: 443, SSLCertificateId: mistyped };
    expect(await outcome(elb.setLoadBalancerListenerSSLCertificate(change))).toBe(
      'CertificateNotFound',
    );
  });

  test('speaks to an instance port securely or not, but not both', async () => {
    const named = await w.classic();
    const secure = { ...named, Listeners: ssl(certificateArn(), 'SSL') };
    expect(await outcome(w.aws.elb.createLoadBalancerListeners(secure))).toBe(MISCONFIGURED);
    await w.aws.elb.deleteLoadBalancerListeners({ ...named, LoadBalancerPorts: [80] });
    expect(await outcome(w.aws.elb.createLoadBalancerListeners(secure))).toBe('ok');
  });

  test('knows its own TLS policies only', async () => {
    const named = await w.classic();
    const create = (AttributeValue: string) =>
      w.aws.elb.createLoadBalancerPolicy({
        ...named,
        PolicyName: 'tls',
        PolicyTypeName: 'SSLNegotiationPolicyType',
        PolicyAttributes: [{ AttributeName: 'Reference-Security-Policy', AttributeValue }],
      });
    expect(await outcome(create('ELBSecurityPolicy-TLS13-1-2-2021-06'))).toBe(MISCONFIGURED);
    const use = { ...named, LoadBalancerPort: 80, PolicyNames: ['tls'] };
    expect(await outcome(w.aws.elb.setLoadBalancerPoliciesOfListener(use))).toBe('PolicyNotFound');
    expect(await outcome(create('ELBSecurityPolicy-2016-08'))).toBe('ok');
  });

  test('registers no instance if one does not run', async () => {
    const { LoadBalancerName } = await w.classic();
    const Instances = [{ InstanceId: a1 }, { InstanceId: stopped }];
    expect(
      await outcome(w.aws.elb.registerInstancesWithLoadBalancer({ LoadBalancerName, Instances })),
    ).toBe('InvalidInstance');
    const found = await w.aws.elb.describeLoadBalancers({ LoadBalancerNames: [LoadBalancerName] });
    expect(found.LoadBalancerDescriptions![0]!.Instances).toEqual([]);
  });
});

describe('an NLB', () => {
  test('needs a subnet with room, and at most five groups that exist, as a classic one does', async () => {
    const subnet = async (CidrBlock: string) =>
      (await w.aws.ec2.createSubnet({ VpcId: w.cluster.vpcId, CidrBlock })).Subnet!.SubnetId!;
    const [small, full] = [await subnet('10.0.200.0/28'), await subnet('10.0.201.0/27')];
    expect(await outcome(w.nlb({ Subnets: [full] }))).toBe('ok');
    await w.aws.ec2.runInstances({
      ImageId: 'ami-12345678',
      MinCount: 20,
      MaxCount: 20,
      SubnetId: full,
    });
    const six = await Promise.all(Array.from({ length: 6 }, () => w.group()));
    for (const create of [(input: object) => w.nlb(input), (input: object) => w.classic(input)]) {
      expect(await outcome(create({ Subnets: [small] }))).toBe('InvalidSubnet');
      expect(await outcome(create({ Subnets: [full] }))).toBe('InvalidSubnet');
      expect(await outcome(create({ SecurityGroups: ['sg-0'] }))).toBe('InvalidSecurityGroup');
      expect(await outcome(create({ SecurityGroups: six }))).toBe(MISCONFIGURED);
      expect(await outcome(create({ SecurityGroups: six.slice(1) }))).toBe('ok');
    }
  });

  test('gets no first security group later', async () => {
    const { LoadBalancerArn } = await w.nlb();
    expect(
      await outcome(
        w.aws.elbv2.setSecurityGroups({ LoadBalancerArn, SecurityGroups: [await w.group()] }),
      ),
    ).toBe(MISCONFIGURED);
  });

  test('is provisioning until the setting lets it go', async () => {
    w.aws.settings.provisioningMs = Infinity;
    const { LoadBalancerName } = await w.nlb();
    const state = async () =>
      (await w.aws.elbv2.describeLoadBalancers({ Names: [LoadBalancerName!] })).LoadBalancers![0]!
        .State!.Code;
    expect(await state()).toBe('provisioning');
    w.aws.settings.provisioningMs = 0;
    expect(await state()).toBe('active');
  });

  test('stays while it is protected or of an endpoint service, and then frees its target group', async () => {
    const { elbv2, settings } = w.aws;
    const { LoadBalancerArn, LoadBalancerName } = await w.nlb();
    const { TargetGroupArn } = await w.listener({ LoadBalancerArn });
    const protect = (on: boolean) =>
      elbv2.modifyLoadBalancerAttributes({
        LoadBalancerArn,
        Attributes: attributes(`deletion_protection.enabled=${on}`),
      });
    const remove = () => outcome(elbv2.deleteLoadBalancer({ LoadBalancerArn }));
    await protect(true);
    expect(await remove()).toBe('OperationNotPermitted');
    await protect(false);
    settings.endpointServices = [LoadBalancerName!];
    expect(await remove()).toBe('ResourceInUse');
    expect(await outcome(elbv2.deleteTargetGroup({ TargetGroupArn }))).toBe('ResourceInUse');
    expect(await outcome(w.listener({ TargetGroupArn }))).toBe('TargetGroupAssociationLimit');
    settings.endpointServices = [];
    expect([await remove(), await remove()]).toEqual(['ok', 'ok']);
    const { TargetGroups } = await elbv2.describeTargetGroups({
      TargetGroupArns: [TargetGroupArn!],
    });
    expect(TargetGroups![0]!.LoadBalancerArns).toEqual([]);
  });

  test('can be refused a zone', async () => {
    const { LoadBalancerArn } = await w.nlb();
    const Subnets = w.cluster.zones.map(({ publicSubnetId }) => publicSubnetId);
    const widen = () => outcome(w.aws.elbv2.setSubnets({ LoadBalancerArn, Subnets }));
    w.aws.settings.unsupportedZones = ['us-east-1b'];
    expect(await widen()).toBe('AvailabilityZoneNotSupported');
    Object.assign(w.aws.settings, { unsupportedZones: [], capacityReservationPending: true });
    expect(await widen()).toBe('CapacityReservationPending');
    w.aws.settings.capacityReservationPending = false;
    expect(await widen()).toBe('ok');
  });

  test('is dual-stack only in IPv6 subnets, and without UDP', async () => {
    const { LoadBalancerArn } = await w.nlb();
    const dual = () =>
      outcome(w.aws.elbv2.setIpAddressType({ LoadBalancerArn, IpAddressType: 'dualstack' }));
    expect(await dual()).toBe('InvalidSubnet');
    expect(await outcome(w.nlb({ IpAddressType: 'dualstack' }))).toBe('InvalidSubnet');
    await w.cluster.enableIpv6();
    expect(await dual()).toBe('ok');
    const { TargetGroupArn } = await w.targetGroup({ Protocol: 'UDP' });
    expect(await outcome(w.listener({ LoadBalancerArn, TargetGroupArn, Protocol: 'UDP' }))).toBe(
      MISCONFIGURED,
    );

    const { Subnets } = await w.aws.ec2.describeSubnets({
      SubnetIds: [w.cluster.zones[0].publicSubnetId],
    });
    expect(Subnets![0]!.Ipv6CidrBlockAssociationSet).toMatchObject([
      { Ipv6CidrBlockState: { State: 'associated' } },
    ]);
    const { RouteTables } = await w.aws.ec2.describeRouteTables({
      RouteTableIds: [w.cluster.publicRouteTableId],
    });
    expect(
      RouteTables![0]!.Routes!.find((route) => route.DestinationIpv6CidrBlock === '::/0'),
    ).toMatchObject({ GatewayId: w.cluster.internetGatewayId, State: 'active' });
  });

  test('holds its Elastic IP until a while after it has gone', async () => {
    const { AllocationId } = await w.aws.ec2.allocateAddress({ Domain: 'vpc' });
    const create = (id = AllocationId) =>
      w.nlb({
        SubnetMappings: [{ SubnetId: w.cluster.zones[0].publicSubnetId, AllocationId: id }],
      });
    expect(await outcome(create('eipalloc-0'))).toBe('AllocationIdNotFound');
    const { LoadBalancerArn } = await create();
    expect(await outcome(create())).toBe('ResourceInUse');
    w.aws.settings.addressHeldMs = Infinity;
    await w.aws.elbv2.deleteLoadBalancer({ LoadBalancerArn });
    expect(await outcome(create())).toBe('ResourceInUse');
    w.aws.settings.addressHeldMs = 0;
    expect(await outcome(create())).toBe('ok');
  });

  test('counts toward quotas, which a repeated create does not', async () => {
    const { LoadBalancerArn, LoadBalancerName: Name } = await w.nlb();
    const { TargetGroupArn, TargetGroupName } = await w.targetGroup();
    const { ListenerArn } = await w.listener({ LoadBalancerArn, TargetGroupArn });
    Object.assign(w.aws.settings, { networkLoadBalancers: 1, targetGroups: 1, listenersPerNlb: 1 });
    expect(await outcome(w.nlb())).toBe('TooManyLoadBalancers');
    expect(await outcome(w.targetGroup())).toBe('TooManyTargetGroups');
    expect(await outcome(w.listener({ LoadBalancerArn, TargetGroupArn, Port: 81 }))).toBe(
      'TooManyListeners',
    );
    expect(await w.nlb({ Name })).toMatchObject({ LoadBalancerArn });
    expect(await w.targetGroup({ Name: TargetGroupName })).toMatchObject({ TargetGroupArn });
    expect(await w.listener({ LoadBalancerArn, TargetGroupArn })).toMatchObject({ ListenerArn });
    expect(await outcome(w.targetGroup({ Name: TargetGroupName, Port: 1 }))).toBe(
      'DuplicateTargetGroupName',
    );
  });

  test.each([
    ['idle_timeout.timeout_seconds=60', INVALID],
    ['deletion_protection.enabled=yes', INVALID],
    ['access_logs.s3.enabled=true', INVALID],
    ['dns_record.client_routing_policy=availability_zone_affinity', 'ok'],
  ])('takes all attributes or none, with %s: %s', async (text, expected) => {
    const { LoadBalancerArn } = await w.nlb();
    const Attributes = attributes('load_balancing.cross_zone.enabled=true', text);
    expect(
      await outcome(w.aws.elbv2.modifyLoadBalancerAttributes({ LoadBalancerArn, Attributes })),
    ).toBe(expected);
    const after = await w.aws.elbv2.describeLoadBalancerAttributes({ LoadBalancerArn });
    expect(after.Attributes).toContainEqual({ ...Attributes[0], Value: String(expected === 'ok') });
  });
});

describe("an NLB's listener", () => {
  test.each([
    [{ ...TLS, Certificates: certificates(mistyped) }, 'CertificateNotFound'],
    [{ ...TLS, Certificates: certificates(certificateArn(), certificateArn('b')) }, INVALID],
    [{ ...TLS, SslPolicy: 'ELBSecurityPolicy-2061-08' }, 'SSLPolicyNotFound'],
    [{ ...TLS, AlpnPolicy: ['HTTP3Only'] }, 'ALPNPolicyNotFound'],
    [{ AlpnPolicy: ['HTTP2Only'] }, INVALID],
    [{ Protocol: 'UDP' as const }, 'IncompatibleProtocols'],
  ])('is neither created nor changed with %j: %s', async (input, expected) => {
    expect(await outcome(w.listener(input))).toBe(expected);
    const { ListenerArn } = await w.listener();
    expect(await outcome(w.aws.elbv2.modifyListener({ ListenerArn, ...input }))).toBe(expected);
  });

  test('keeps its ALPN policy and further certificates for as long as it is TLS', async () => {
    const { elbv2, settings } = w.aws;
    const { ListenerArn } = await w.listener({ ...TLS, AlpnPolicy: ['HTTP2Preferred'] });
    const call = (arn: string) => ({ ListenerArn, Certificates: certificates(arn) });
    const add = (arn: string) => outcome(elbv2.addListenerCertificates(call(arn)));
    const remove = (arn: string) => outcome(elbv2.removeListenerCertificates(call(arn)));
    const all = async () =>
      (await elbv2.describeListenerCertificates({ ListenerArn })).Certificates;
    const [b, c] = [certificateArn('b'), certificateArn('c')];
    settings.certificatesPerNlb = 1;
    expect([await add(mistyped), await add(b), await add(b), await add(c)]).toEqual([
      'CertificateNotFound',
      'ok',
      'ok',
      'TooManyCertificates',
    ]);
    expect([await remove(certificateArn()), await remove(b), await add(c)]).toEqual([
      'OperationNotPermitted',
      'ok',
      'ok',
    ]);
    expect((await elbv2.modifyListener({ ListenerArn, Port: 443 })).Listeners).toMatchObject([
      {
        Certificates: TLS.Certificates,
        AlpnPolicy: ['HTTP2Preferred'],
        SslPolicy: 'ELBSecurityPolicy-2016-08',
      },
    ]);
    expect(await all()).toEqual([
      { CertificateArn: certificateArn(), IsDefault: true },
      { CertificateArn: c, IsDefault: false },
    ]);
    const { Listeners } = await elbv2.modifyListener({ ListenerArn, Protocol: 'TCP' });
    expect(Listeners![0]).not.toHaveProperty('AlpnPolicy');
    expect([await all(), await add(b)]).toEqual([[], INVALID]);
  });
});

describe('a target group', () => {
  const HTTP = { HealthCheckProtocol: 'HTTP' } as const;

  test.each<[Partial<CreateTargetGroupInput>, string]>([
    [{ HealthCheckIntervalSeconds: 10 }, 'ok'],
    [{ HealthCheckIntervalSeconds: 9 }, INVALID],
    [{ ...HTTP, HealthCheckIntervalSeconds: 6 }, 'ok'],
    [{ ...HTTP, HealthCheckIntervalSeconds: 5 }, INVALID],
    [{ ...HTTP, Matcher: { HttpCode: '200,404-599' } }, 'ok'],
    [{ ...HTTP, Matcher: { HttpCode: '200-600' } }, INVALID],
    [{ ...HTTP, HealthCheckPath: 'healthz' }, INVALID],
    [{ Matcher: { HttpCode: '200' } }, INVALID],
    [{ HealthCheckPath: '/' }, INVALID],
    [{ HealthCheckProtocol: 'UDP' }, INVALID],
  ])('with the health check %j: %s', async (input, expected) => {
    expect(await outcome(w.targetGroup(input))).toBe(expected);
  });

  test('changes its health check in place, on top of what it has', async () => {
    const { TargetGroupArn } = await w.targetGroup();
    const modify = async (input: object) =>
      (await w.aws.elbv2.modifyTargetGroup({ TargetGroupArn, ...input })).TargetGroups![0];
    expect(await outcome(modify({ ...HTTP, HealthCheckIntervalSeconds: 6 }))).toBe(INVALID);
    expect(
      await modify({ ...HTTP, HealthCheckIntervalSeconds: 6, HealthCheckTimeoutSeconds: 3 }),
    ).toMatchObject({ ...HTTP, HealthCheckPath: '/', Matcher: { HttpCode: '200-399' } });
    const tcp = await modify({ HealthCheckProtocol: 'TCP' });
    expect([tcp!.HealthCheckTimeoutSeconds, tcp!.Matcher]).toEqual([3, undefined]);
  });

  test.each([
    ['TCP', 'deregistration_delay.timeout_seconds=3600', 'ok'],
    ['TCP', 'deregistration_delay.timeout_seconds=3601', INVALID],
    ['TCP', 'slow_start.duration_seconds=30', INVALID],
    ['TCP', 'target_health_state.unhealthy.draining_interval_seconds=9', INVALID],
    ['TCP', 'preserve_client_ip.enabled=false', 'ok'],
    ['UDP', 'preserve_client_ip.enabled=false', INVALID],
  ] as const)(
    'for %s takes all attributes or none, with %s: %s',
    async (Protocol, text, expected) => {
      const { TargetGroupArn } = await w.targetGroup({ Protocol });
      const Attributes = attributes('proxy_protocol_v2.enabled=true', text);
      expect(
        await outcome(w.aws.elbv2.modifyTargetGroupAttributes({ TargetGroupArn, Attributes })),
      ).toBe(expected);
      const after = await w.aws.elbv2.describeTargetGroupAttributes({ TargetGroupArn });
      expect(after.Attributes).toContainEqual({
        ...Attributes[0],
        Value: String(expected === 'ok'),
      });
    },
  );

  test('takes its targets through their states', async () => {
    const { settings } = w.aws;
    const { TargetGroupArn } = await w.targetGroup();
    expect(await register(TargetGroupArn, a1, stopped)).toBe('InvalidTarget');
    expect(await states(TargetGroupArn)).toEqual([]);
    await register(TargetGroupArn, a1, b1);
    expect(await states(TargetGroupArn)).toEqual(['unused', 'unused']);
    await w.listener({ TargetGroupArn });
    Object.assign(settings, { targetInitialMs: Infinity, targetDrainingMs: Infinity });
    await register(TargetGroupArn, a1, a2);
    expect(await states(TargetGroupArn)).toEqual(['healthy', 'unused', 'initial']);
    settings.targetInitialMs = 0;
    settings.failsHealthCheck = ({ id }) => id === a2;
    await deregister(TargetGroupArn, a1);
    expect(await states(TargetGroupArn)).toEqual(['draining', 'unused', 'unhealthy']);
    settings.targetDrainingMs = 0;
    expect(await states(TargetGroupArn)).toEqual(['unused', 'unhealthy']);
  });

  test.each(['targetsPerGroup', 'targetsPerNlb', 'targetsPerZone'] as const)(
    'at its %s takes a target only after it has lost one',
    async (quota) => {
      const { TargetGroupArn } = await w.listener();
      w.aws.settings[quota] = 1;
      expect([await register(TargetGroupArn, a1), await register(TargetGroupArn, a2)]).toEqual([
        'ok',
        'TooManyTargets',
      ]);
      await deregister(TargetGroupArn, a1);
      expect(await register(TargetGroupArn, a2)).toBe('ok');
    },
  );

  test("counts toward a zone's quota beside the others, and across zones if the NLB balances so", async () => {
    const { TargetGroupArn, LoadBalancerArn } = await w.listener();
    w.aws.settings.targetsPerZone = 1;
    expect(await register(TargetGroupArn, a1, b1)).toBe('ok');
    const second = (await w.targetGroup()).TargetGroupArn;
    await register(second, a1);
    expect(await outcome(w.listener({ LoadBalancerArn, TargetGroupArn: second, Port: 81 }))).toBe(
      'TooManyTargets',
    );
    await deregister(TargetGroupArn, b1);
    await w.aws.elbv2.modifyLoadBalancerAttributes({
      LoadBalancerArn,
      Attributes: attributes('load_balancing.cross_zone.enabled=true'),
    });
    expect(await register(TargetGroupArn, b1)).toBe('TooManyTargets');
  });
});

describe('a security group', () => {
  const authorize = (GroupId: string, sources: IpPermission) =>
    outcome(
      w.aws.ec2.authorizeSecurityGroupIngress({
        GroupId,
        IpPermissions: [{ IpProtocol: 'tcp', FromPort: 80, ToPort: 80, ...sources }],
      }),
    );

  test('holds 60 rules of each IP family', async () => {
    const [id, sixty] = [await w.group(), [...Array(60).keys()]];
    expect(
      await authorize(id, { IpRanges: sixty.map((n) => ({ CidrIp: `10.${n}.0.0/16` })) }),
    ).toBe('ok');
    expect(
      await authorize(id, { Ipv6Ranges: sixty.map((n) => ({ CidrIpv6: `2001:${n}::/32` })) }),
    ).toBe('ok');
    expect(await authorize(id, { Ipv6Ranges: [{ CidrIpv6: '::/0' }] })).toBe(
      'RulesPerSecurityGroupLimitExceeded',
    );
  });

  test('admits a prefix list that exists, which counts as all that it may hold', async () => {
    const id = await w.group();
    const list = async (MaxEntries: number) =>
      (
        await w.aws.ec2.createManagedPrefixList({
          PrefixListName: w.name(),
          AddressFamily: 'IPv4',
          MaxEntries,
        })
      ).PrefixList!.PrefixListId!;
    const admit = (PrefixListId: string) => authorize(id, { PrefixListIds: [{ PrefixListId }] });
    const PrefixListId = await list(55);
    expect(await admit('pl-0')).toBe('InvalidPrefixListID.NotFound');
    expect(await admit(PrefixListId)).toBe('ok');
    expect(await admit(await list(6))).toBe('RulesPerSecurityGroupLimitExceeded');
    const { SecurityGroups } = await w.aws.ec2.describeSecurityGroups({ GroupIds: [id] });
    expect(SecurityGroups![0]!.IpPermissions).toMatchObject([
      { PrefixListIds: [{ PrefixListId }] },
    ]);
  });

  test('is found by the group that it admits', async () => {
    const [id, GroupId] = [await w.group(), await w.group()];
    await authorize(id, { UserIdGroupPairs: [{ GroupId }] });
    const Filters = [
      { Name: 'ip-permission.group-id', Values: [GroupId] },
      { Name: 'vpc-id', Values: [w.cluster.vpcId] },
    ];
    expect((await w.aws.ec2.describeSecurityGroups({ Filters })).SecurityGroups).toMatchObject([
      { GroupId: id },
    ]);
  });
});
