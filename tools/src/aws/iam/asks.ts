import { ACCOUNT_ID, REGION } from '../clients.js';
import type { Account } from '../gaps/account.js';
import { type Tags, tagsIn } from '../gaps/tags.js';
import { type AwsRequest, iamAction, strings } from '../protocol.js';
import type { Ask } from './statements.js';

const EC2_TYPES: Readonly<Record<string, string>> = {
  sg: 'security-group',
  rtb: 'route-table',
  i: 'instance',
  vol: 'volume',
  vpc: 'vpc',
};
const CREATED: Readonly<Record<string, string>> = {
  CreateSecurityGroup: 'sg-new',
  CreateVolume: 'vol-new',
};

/** The reads of EC2 that ELB makes with its caller's rights, each without its "Describe". */
const EC2_READS: Readonly<Record<string, readonly string[]>> = {
  'elbv2:CreateLoadBalancer': ['SecurityGroups', 'Subnets', 'Vpcs'],
  'elbv2:CreateTargetGroup': ['Vpcs'],
  'elbv2:RegisterTargets': ['Instances', 'Subnets', 'Vpcs'],
  'elbv2:SetIpAddressType': ['Subnets'],
  'elbv2:SetSubnets': ['Subnets'],
  'elb:ApplySecurityGroupsToLoadBalancer': ['SecurityGroups'],
  'elb:AttachLoadBalancerToSubnets': ['Subnets'],
  'elb:CreateLoadBalancer': ['SecurityGroups', 'Subnets', 'Vpcs'],
  'elb:DeregisterInstancesFromLoadBalancer': ['Instances'],
  'elb:DescribeLoadBalancers': ['SecurityGroups'],
  'elb:RegisterInstancesWithLoadBalancer': ['Instances'],
};

/** All that a policy must allow for the request to pass. */
export function asksOf(account: Account, request: AwsRequest): Ask[] {
  const action = iamAction(request);
  if (action === 'sts:GetCallerIdentity') return [];
  const ids = request.action.startsWith('Describe') ? [] : resourcesOf(request);
  // EC2 says that a resource is missing. ELB denies, since no tag is there to meet a condition.
  if (request.service === 'ec2' && ids.some((id) => account.tags.get(id)?.deleted)) return [];
  const direct =
    ids.length > 0
      ? ids.flatMap((id) => asksOn(account, request, id))
      : [{ action, arn: '*', keys: {} }];
  return [...direct, ...indirectAsks(account, request)];
}

function asksOn({ tags, settings }: Account, request: AwsRequest, id: string): Ask[] {
  const { service, action, params } = request;
  const existing = tags.get(id);
  const isNew = id === CREATED[action];
  const list = action.endsWith('Tags') ? 'Tag' : 'TagSpecification.1.Tag';
  const given = tagsIn(params, service === 'ec2' ? list : 'Tags.member');
  const isSeen = existing && performance.now() - existing.createdAt >= settings.tagsUnseenMs;
  const arn = arnOf(request, id);
  const keys = {
    ...keysOf('aws:RequestTag', given),
    ...keysOf('aws:ResourceTag', isSeen ? existing.tags : {}),
  };
  const asks = [{ action: iamAction(request), arn, keys }];
  const tagsWhatItMakes = service === 'ec2' ? isNew : action.startsWith('Create');
  if (!tagsWhatItMakes || Object.keys(given).length === 0) return asks;

  const tagging = iamAction({ ...request, action: service === 'ec2' ? 'CreateTags' : 'AddTags' });
  const creation = {
    ...keys,
    ...(service !== 'ec2' && keysOf('aws:ResourceTag', given)),
    [tagging.replace(/\w+$/, 'CreateAction')]: action,
  };
  return [...asks, { action: tagging, arn, keys: creation }];
}

function indirectAsks({ settings }: Account, { service, action, params }: AwsRequest): Ask[] {
  const isFirst = action === 'CreateLoadBalancer' && !settings.hasElbServiceRole;
  const hasElasticIp = Object.keys(params).some((key) => key.endsWith('.AllocationId'));
  const reads = [
    ...(EC2_READS[`${service}:${action}`] ?? []),
    ...(service === 'elbv2' && hasElasticIp ? ['Addresses'] : []),
    ...(isFirst ? ['AccountAttributes', 'InternetGateways'] : []),
  ];
  const keys = { 'iam:AWSServiceName': 'elasticloadbalancing.amazonaws.com' };
  return [
    ...reads.map((read) => ({ action: `ec2:Describe${read}`, arn: '*', keys: {} })),
    ...(isFirst ? [{ action: 'iam:CreateServiceLinkedRole', arn: '*', keys }] : []),
  ];
}

function resourcesOf({ service, action, params }: AwsRequest): string[] {
  if (service === 'ec2') {
    const { GroupId, RouteTableId, VolumeId, VpcId } = params;
    const instance = action === 'CreateRoute' ? undefined : params.InstanceId;
    const ids = [CREATED[action], GroupId, RouteTableId, VolumeId, VpcId, instance];
    return [...ids, ...strings(params, 'ResourceId')].flatMap((id) => id ?? []);
  }
  const { ListenerArn, LoadBalancerArn, TargetGroupArn, LoadBalancerName, Name } = params;
  const one = ListenerArn ?? LoadBalancerArn ?? TargetGroupArn ?? LoadBalancerName ?? Name;
  const lists = ['ResourceArns.member', 'LoadBalancerNames.member'];
  return one ? [one] : lists.flatMap((list) => strings(params, list));
}

function arnOf({ service }: AwsRequest, id: string): string {
  if (id.startsWith('arn:')) return id;
  return service === 'ec2'
    ? `arn:aws:ec2:${REGION}:${ACCOUNT_ID}:${EC2_TYPES[id.replace(/-.*/, '')] ?? ''}/${id}`
    : `arn:aws:elasticloadbalancing:${REGION}:${ACCOUNT_ID}:loadbalancer/${id}`;
}

function keysOf(prefix: string, tags: Tags): Tags {
  return Object.fromEntries(
    Object.entries(tags).map(([key, value]) => [`${prefix}/${key}`, value]),
  );
}
