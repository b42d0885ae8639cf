import type { IpPermission } from '@aws-sdk/client-ec2';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type AwsCluster, certificateArn, startAws, type TestAws } from '../../src/aws/index.js';

let aws: TestAws;
let cluster: AwsCluster;

beforeAll(async () => {
  aws = await startAws();
  cluster = await aws.createCluster();
});
afterAll(() => aws.stop());

const refused = (call: Promise<unknown>, Code: string) =>
  expect(call).rejects.toMatchObject({ Code });
const refusedByElb = (call: Promise<unknown>, Code: string) =>
  expect(call).rejects.toMatchObject({ Error: { Code } });

async function createGroup(GroupName: string) {
  const group = { GroupName, Description: GroupName, VpcId: cluster.vpcId };
  return (await aws.ec2.createSecurityGroup(group)).GroupId!;
}

describe('security groups', () => {
  const tcp = (port: number, CidrIp = '10.0.0.0/8'): IpPermission => ({
    IpProtocol: 'tcp',
    FromPort: port,
    ToPort: port,
    IpRanges: [{ CidrIp }],
  });
  const authorize = (GroupId: string, ...IpPermissions: IpPermission[]) =>
    aws.ec2.authorizeSecurityGroupIngress({ GroupId, IpPermissions });
  const revoke = (GroupId: string, ...IpPermissions: IpPermission[]) =>
    aws.ec2.revokeSecurityGroupIngress({ GroupId, IpPermissions });
  const permissions = async (id: string) =>
    (await aws.ec2.describeSecurityGroups({ GroupIds: [id] })).SecurityGroups![0]!.IpPermissions;

  test('sources of one port are grouped, and revoked singly whatever their description', async () => {
    const id = await createGroup('grouped');
    const fromNodes = (Description?: string) => ({
      ...tcp(80),
      IpRanges: [],
      UserIdGroupPairs: [{ GroupId: cluster.nodeSecurityGroupId, Description }],
    });
    await authorize(id, tcp(80), fromNodes('a'));
    await authorize(id, { ...tcp(80), IpRanges: [], Ipv6Ranges: [{ CidrIpv6: '::/0' }] });
    expect(await permissions(id)).toMatchObject([
      { IpRanges: [{}], Ipv6Ranges: [{}], UserIdGroupPairs: [{ Description: 'a' }] },
    ]);
    await refused(authorize(id, fromNodes('b')), 'InvalidPermission.Duplicate');
    await revoke(id, fromNodes());
    expect(await permissions(id)).toMatchObject([{ IpRanges: [{}], UserIdGroupPairs: [] }]);
  });

  test('a refused request changes no rule', async () => {
    const id = await createGroup('atomic');
    await authorize(id, tcp(80));
    await refused(authorize(id, tcp(81), tcp(80)), 'InvalidPermission.Duplicate');
    await refused(authorize(id, tcp(81), tcp(81)), 'InvalidParameterValue');
    await refused(authorize(id, { ...tcp(443), IpProtocol: 'tls' }), 'InvalidParameterValue');
    await refused(revoke(id, tcp(80), tcp(81)), 'InvalidPermission.NotFound');
    const sixty = Array.from({ length: 60 }, (_, index) => tcp(1000 + index));
    await refused(authorize(id, ...sixty), 'RulesPerSecurityGroupLimitExceeded');
    expect(await permissions(id)).toMatchObject([{ FromPort: 80 }]);
  });

  test('a group that a rule or an instance uses cannot be deleted', async () => {
    const [GroupId, citing] = [await createGroup('cited'), await createGroup('citing')];
    const rule = { IpProtocol: '-1', UserIdGroupPairs: [{ GroupId }] };
    await authorize(citing, rule);
    await refused(aws.ec2.deleteSecurityGroup({ GroupId }), 'DependencyViolation');
    await revoke(citing, rule);
    const { id } = await cluster.launchInstance({ securityGroupIds: [GroupId] });
    await refused(aws.ec2.deleteSecurityGroup({ GroupId }), 'DependencyViolation');
    await aws.ec2.terminateInstances({ InstanceIds: [id] });
    await aws.ec2.deleteSecurityGroup({ GroupId });
  });
});

describe('EC2', () => {
  test('takes 200 filter values and no more', async () => {
    const list = (length: number) =>
      aws.ec2.describeVolumes({
        Filters: [{ Name: 'volume-id', Values: Array.from({ length }, (_, n) => `vol-${n}`) }],
      });
    expect((await list(200)).Volumes).toEqual([]);
    await refused(list(201), 'FilterLimitExceeded');
  });

  test('a route to a terminated instance is a blackhole', async () => {
    const { id } = await cluster.launchInstance({ name: 'router' });
    const route = { RouteTableId: cluster.routeTableId, DestinationCidrBlock: '100.96.0.0/24' };
    const routes = async () => (await aws.inventory()).routes.filter((r) => r.table === 'private');
    await aws.ec2.createRoute({ ...route, InstanceId: id });
    expect(await routes()).toMatchObject([{ target: 'router', state: 'active' }]);
    await aws.ec2.terminateInstances({ InstanceIds: [id] });
    expect(await routes()).toMatchObject([{ target: '', state: 'blackhole' }]);
  });

  test('only some instance types have a topology', async () => {
    const plain = await cluster.launchInstance();
    const large = await cluster.launchInstance({ instanceType: 'p4d.24xlarge' });
    const topology = await aws.ec2.describeInstanceTopology({ InstanceIds: [plain.id, large.id] });
    expect(topology.Instances).toMatchObject([{ InstanceId: large.id }]);
    expect(topology.Instances![0]!.NetworkNodes).toHaveLength(3);
  });

  test('one client token makes one volume', async () => {
    const request = { AvailabilityZone: 'us-east-1a', Size: 1, ClientToken: 'once' };
    const { VolumeId } = await aws.ec2.createVolume(request);
    expect(await aws.ec2.createVolume(request)).toMatchObject({ VolumeId });
    await refused(aws.ec2.createVolume({ ...request, Size: 2 }), 'IdempotentParameterMismatch');
  });

  test('a volume with an unknown key is accepted, and then gone', async () => {
    const request = { AvailabilityZone: 'us-east-1a', Size: 1, Encrypted: true };
    const { VolumeId } = await aws.ec2.createVolume({ ...request, KmsKeyId: 'alias/none' });
    await refused(aws.ec2.describeVolumes({ VolumeIds: [VolumeId!] }), 'InvalidVolume.NotFound');
  });

  test('a volume attaches once, in its zone, to a free device', async () => {
    const [near, far] = [
      await cluster.launchInstance(),
      await cluster.launchInstance({ zone: 'us-east-1b' }),
    ];
    const { VolumeId } = await aws.ec2.createVolume({ AvailabilityZone: near.zone, Size: 1 });
    const attach = (InstanceId: string, Device = '/dev/xvdba') =>
      aws.ec2.attachVolume({ VolumeId, InstanceId, Device });
    await refused(attach(far.id), 'InvalidVolume.ZoneMismatch');
    await refused(attach(near.id, '/dev/sda1'), 'InvalidParameterValue');
    await refused(aws.ec2.detachVolume({ VolumeId, InstanceId: near.id }), 'IncorrectState');
    await attach(near.id);
    await refused(attach(near.id, '/dev/xvdbb'), 'VolumeInUse');
  });
});

describe('classic load balancers', () => {
  const listener = (port: number) => ({
    Protocol: 'TCP',
    LoadBalancerPort: port,
    InstancePort: 30000 + port,
  });
  const create = (LoadBalancerName: string, group = cluster.nodeSecurityGroupId) =>
    aws.elb.createLoadBalancer({
      LoadBalancerName,
      Listeners: [listener(80), listener(81)],
      Subnets: [cluster.zones[0].publicSubnetId],
      SecurityGroups: [group],
    });
  const find = async (name: string) =>
    (await aws.inventory()).classicLoadBalancers.find((found) => found.name === name);

  test('have a default health check, and keep what they are given', async () => {
    const LoadBalancerName = 'settings';
    const tls = { Protocol: 'SSL', InstanceProtocol: 'TCP', SSLCertificateId: certificateArn() };
    await create(LoadBalancerName);
    await aws.elb.createLoadBalancerListeners({
      LoadBalancerName,
      Listeners: [{ ...listener(443), ...tls }],
    });
    await aws.elb.deleteLoadBalancerListeners({ LoadBalancerName, LoadBalancerPorts: [80, 81] });
    await aws.elb.createLoadBalancerPolicy({
      LoadBalancerName,
      PolicyName: 'proxy',
      PolicyTypeName: 'ProxyProtocolPolicyType',
      PolicyAttributes: [{ AttributeName: 'ProxyProtocol', AttributeValue: 'true' }],
    });
    await aws.elb.setLoadBalancerPoliciesForBackendServer({
      LoadBalancerName,
      InstancePort: 30443,
      PolicyNames: ['proxy'],
    });
    const LoadBalancerAttributes = { ConnectionDraining: { Enabled: true, Timeout: 45 } };
    await aws.elb.modifyLoadBalancerAttributes({ LoadBalancerName, LoadBalancerAttributes });
    expect(await find(LoadBalancerName)).toMatchObject({
      healthCheck: { Target: 'TCP:30080' },
      listeners: [{ port: 443, protocol: 'SSL', instanceProtocol: 'TCP' }],
      policies: [{ name: 'proxy', attributes: { ProxyProtocol: 'true' } }],
      backendPolicies: [{ instancePort: 30443, policies: ['proxy'] }],
      attributes: LoadBalancerAttributes,
      subnets: ['public-a'],
      securityGroups: ['nodes'],
    });
  });

  test('keep at least one subnet, and at most one in a zone', async () => {
    await create('subnets');
    const { publicSubnetId, privateSubnetId } = cluster.zones[0];
    const request = (id: string) => ({ LoadBalancerName: 'subnets', Subnets: [id] });
    const code = 'InvalidConfigurationRequest';
    await refusedByElb(aws.elb.detachLoadBalancerFromSubnets(request(publicSubnetId)), code);
    await refusedByElb(aws.elb.attachLoadBalancerToSubnets(request(privateSubnetId)), code);
  });

  test('hold their security group until a while after they have gone', async () => {
    const [GroupId, LoadBalancerName] = [await createGroup('held'), 'holder'];
    await create(LoadBalancerName, GroupId);
    await refused(aws.ec2.deleteSecurityGroup({ GroupId }), 'DependencyViolation');
    await aws.elb.deleteLoadBalancer({ LoadBalancerName });
    await refused(aws.ec2.deleteSecurityGroup({ GroupId }), 'DependencyViolation');
    await aws.ec2.deleteSecurityGroup({ GroupId });
    const attributes = aws.elb.describeLoadBalancerAttributes({ LoadBalancerName });
    await refusedByElb(attributes, 'LoadBalancerNotFound');
  });
});

describe('network load balancers', () => {
  async function create(Name: string, PrivateIPv4Address?: string) {
    const SubnetMappings = [{ SubnetId: cluster.zones[0].privateSubnetId, PrivateIPv4Address }];
    const reply = await aws.elbv2.createLoadBalancer({
      Name,
      Type: 'network',
      Scheme: 'internal',
      SubnetMappings,
    });
    return reply.LoadBalancers![0]!;
  }
  async function forwardTo(Name: string) {
    const group = { Name, Protocol: 'TCP', Port: 30080, VpcId: cluster.vpcId } as const;
    const { TargetGroupArn } = (await aws.elbv2.createTargetGroup(group)).TargetGroups![0]!;
    return [{ Type: 'forward', TargetGroupArn } as const];
  }
  const find = async (name: string) =>
    (await aws.inventory()).networkLoadBalancers.find((found) => found.name === name)!;

  test('a repeated create gives the same one, with its fixed address', async () => {
    const { LoadBalancerArn, DNSName } = await create('fixed', '10.0.100.9');
    expect(DNSName).toMatch(/^fixed-\w+\.elb\.us-east-1\.amazonaws\.com$/);
    expect(await create('fixed', '10.0.100.9')).toMatchObject({ LoadBalancerArn });
    await refusedByElb(create('fixed'), 'DuplicateLoadBalancerName');
    expect((await find('fixed')).addresses).toEqual({ 'private-a': '10.0.100.9' });
  });

  test('a listener changes protocol and target group, and has a policy only for TLS', async () => {
    const { LoadBalancerArn } = await create('listeners');
    const used = async () =>
      (await aws.elbv2.describeTargetGroups({ LoadBalancerArn })).TargetGroups;
    expect(await used()).toEqual([]);
    const request = { LoadBalancerArn, Port: 443, DefaultActions: await forwardTo('old') };
    const { Listeners } = await aws.elbv2.createListener({ ...request, Protocol: 'TCP' });
    expect(Listeners![0]).not.toHaveProperty('SslPolicy');
    const udp = aws.elbv2.createListener({ ...request, Protocol: 'UDP' });
    await refusedByElb(udp, 'DuplicateListener');

    await aws.elbv2.modifyListener({
      ListenerArn: Listeners![0]!.ListenerArn,
      Protocol: 'TLS',
      Certificates: [{ CertificateArn: certificateArn() }],
      DefaultActions: await forwardTo('new'),
    });
    expect((await find('listeners')).listeners).toEqual([
      {
        port: 443,
        protocol: 'TLS',
        targetGroup: 'new',
        certificate: certificateArn(),
        sslPolicy: 'ELBSecurityPolicy-2016-08',
        tags: {},
      },
    ]);
    expect(await used()).toMatchObject([
      { TargetGroupName: 'new', LoadBalancerArns: [LoadBalancerArn] },
    ]);
  });
});
