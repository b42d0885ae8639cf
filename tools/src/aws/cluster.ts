import type { _InstanceType, EC2, ResourceType, TagSpecification } from '@aws-sdk/client-ec2';
import { REGION } from './clients.js';

export const DEFAULT_CLUSTER_ID = 'demo';

type Tags = Readonly<Record<string, string>>;

export interface ClusterOptions {
  readonly clusterId?: string;
  readonly zones?: 1 | 2 | 3;
}

export interface ClusterZone {
  readonly name: string;
  readonly publicSubnetId: string;
  readonly privateSubnetId: string;
}

export interface InstanceOptions {
  /** Its `Name` tag, by which the inventory knows it. The default is `node-1`, `node-2`, … */
  readonly name?: string;
  /** The default is the first zone. */
  readonly zone?: string;
  /** The default is the zone's private subnet. */
  readonly subnetId?: string;
  readonly instanceType?: string;
  /** The default is the cluster's node security group. */
  readonly securityGroupIds?: readonly string[];
  /** These replace the cluster tag. */
  readonly tags?: Tags;
}

export interface LaunchedInstance {
  readonly id: string;
  readonly zone: string;
  readonly privateIp: string;
  readonly privateDnsName: string;
  readonly providerID: string;
  /** The Node that its kubelet would register, once initialised. */
  readonly node: { metadata: { name: string }; spec: { providerID: string } };
}

export interface AwsCluster {
  readonly clusterId: string;
  readonly clusterTag: Tags;
  readonly vpcId: string;
  readonly zones: readonly [ClusterZone, ...ClusterZone[]];
  readonly internetGatewayId: string;
  /** The table of the private subnets, and the only one with the cluster tag. */
  readonly routeTableId: string;
  readonly publicRouteTableId: string;
  /** It has the cluster tag, and admits all traffic from itself. */
  readonly nodeSecurityGroupId: string;
  launchInstance(options?: InstanceOptions): Promise<LaunchedInstance>;
  /** Gives every subnet an IPv6 range and, unless `route` is false, the public ones a way out. */
  enableIpv6(options?: { readonly route?: boolean }): Promise<void>;
}

/** Builds the network of a cluster: 10.0.0.0/16, with a public and a private /24 in each zone. */
export async function createCluster(
  ec2: EC2,
  { clusterId = DEFAULT_CLUSTER_ID, zones: zoneCount = 2 }: ClusterOptions = {},
): Promise<AwsCluster> {
  const clusterTag = { [`kubernetes.io/cluster/${clusterId}`]: 'owned' };
  const { Vpc } = await ec2.createVpc({
    CidrBlock: '10.0.0.0/16',
    TagSpecifications: tagged('vpc', clusterId, clusterTag),
  });
  const VpcId = required(Vpc?.VpcId);
  const { InternetGateway } = await ec2.createInternetGateway({
    TagSpecifications: tagged('internet-gateway', 'internet'),
  });
  const GatewayId = required(InternetGateway?.InternetGatewayId);
  await ec2.attachInternetGateway({ VpcId, InternetGatewayId: GatewayId });

  async function createTable(name: string, tags?: Tags): Promise<string> {
    const TagSpecifications = tagged('route-table', name, tags);
    const { RouteTable } = await ec2.createRouteTable({ VpcId, TagSpecifications });
    return required(RouteTable?.RouteTableId);
  }
  const tables = {
    public: await createTable('public'),
    private: await createTable('private', clusterTag),
  };
  await ec2.createRoute({
    RouteTableId: tables.public,
    DestinationCidrBlock: '0.0.0.0/0',
    GatewayId,
  });

  async function createSubnet(kind: 'public' | 'private', index: number): Promise<string> {
    const role = `kubernetes.io/role/${kind === 'public' ? 'elb' : 'internal-elb'}`;
    const letter = 'abc'.charAt(index);
    const { Subnet } = await ec2.createSubnet({
      VpcId,
      AvailabilityZone: REGION + letter,
      CidrBlock: `10.0.${kind === 'public' ? index : 100 + index}.0/24`,
      TagSpecifications: tagged('subnet', `${kind}-${letter}`, { ...clusterTag, [role]: '1' }),
    });
    const SubnetId = required(Subnet?.SubnetId);
    await ec2.associateRouteTable({ SubnetId, RouteTableId: tables[kind] });
    return SubnetId;
  }
  const createZone = async (index: number): Promise<ClusterZone> => ({
    name: REGION + 'abc'.charAt(index),
    publicSubnetId: await createSubnet('public', index),
    privateSubnetId: await createSubnet('private', index),
  });
  const zones: [ClusterZone, ...ClusterZone[]] = [await createZone(0)];
  while (zones.length < zoneCount) zones.push(await createZone(zones.length));

  const { GroupId } = await ec2.createSecurityGroup({
    VpcId,
    GroupName: 'nodes',
    Description: 'The nodes of the cluster',
    TagSpecifications: tagged('security-group', 'nodes', clusterTag),
  });
  await ec2.authorizeSecurityGroupIngress({
    GroupId,
    IpPermissions: [{ IpProtocol: '-1', UserIdGroupPairs: [{ GroupId }] }],
  });

  let launched = 0;
  const cluster: AwsCluster = {
    clusterId,
    clusterTag,
    vpcId: VpcId,
    zones,
    internetGatewayId: GatewayId,
    routeTableId: tables.private,
    publicRouteTableId: tables.public,
    nodeSecurityGroupId: required(GroupId),
    launchInstance: (options) => launch(ec2, cluster, { name: `node-${++launched}`, ...options }),
    enableIpv6: ({ route = true } = {}) => enableIpv6(ec2, cluster, route),
  };
  return cluster;
}

async function enableIpv6(ec2: EC2, cluster: AwsCluster, route: boolean): Promise<void> {
  await ec2.associateVpcCidrBlock({ VpcId: cluster.vpcId, AmazonProvidedIpv6CidrBlock: true });
  const subnets = cluster.zones.flatMap((zone) => [zone.publicSubnetId, zone.privateSubnetId]);
  for (const [index, SubnetId] of subnets.entries()) {
    await ec2.associateSubnetCidrBlock({
      SubnetId,
      Ipv6CidrBlock: `2600:1f18:0:${index + 1}::/64`,
    });
  }
  if (!route) return;
  await ec2.createRoute({
    RouteTableId: cluster.publicRouteTableId,
    DestinationIpv6CidrBlock: '::/0',
    GatewayId: cluster.internetGatewayId,
  });
}

async function launch(
  ec2: EC2,
  cluster: AwsCluster,
  { name, zone = cluster.zones[0].name, ...options }: InstanceOptions & { name: string },
): Promise<LaunchedInstance> {
  const SubnetId =
    options.subnetId ?? cluster.zones.find((known) => known.name === zone)?.privateSubnetId;
  if (!SubnetId) throw new Error(`the cluster has no subnet in ${zone}`);
  const { Instances: [instance] = [] } = await ec2.runInstances({
    ImageId: 'ami-12345678',
    MinCount: 1,
    MaxCount: 1,
    InstanceType: (options.instanceType ?? 'm5.large') as _InstanceType,
    SubnetId,
    SecurityGroupIds: [...(options.securityGroupIds ?? [cluster.nodeSecurityGroupId])],
    TagSpecifications: tagged('instance', name, options.tags ?? cluster.clusterTag),
  });
  const id = required(instance?.InstanceId);
  const placedIn = required(instance?.Placement?.AvailabilityZone);
  const privateDnsName = required(instance?.PrivateDnsName);
  const providerID = `aws:///${placedIn}/${id}`;
  return {
    id,
    zone: placedIn,
    privateIp: required(instance?.PrivateIpAddress),
    privateDnsName,
    providerID,
    node: { metadata: { name: privateDnsName }, spec: { providerID } },
  };
}

function tagged(ResourceType: ResourceType, Name: string, tags?: Tags): TagSpecification[] {
  const Tags = Object.entries({ Name, ...tags }).map(([Key, Value]) => ({ Key, Value }));
  return [{ ResourceType, Tags }];
}

function required(value: string | undefined): string {
  if (value === undefined) throw new Error("moto's reply lacks a field that EC2 always sends");
  return value;
}
