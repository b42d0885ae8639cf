// Other projects' policies, cut down to the actions that reach the proxy or that ELB needs.
import { SHIPPED_POLICIES } from './shipped-policies.js';
import type { Statement } from './statements.js';

export const POLICY_NAMES = ['outtree', 'shadow', 'upstream', 'kops', 'capa', 'admin'] as const;
export type PolicyName = (typeof POLICY_NAMES)[number];

function of(service: string): (names: string) => string[] {
  return (names) => names.match(/\w+/g)?.map((name) => `${service}:${name}`) ?? [];
}
const [ec2, elb] = [of('ec2'), of('elasticloadbalancing')];

/** What all three allow on any resource. */
const READS = [
  ...ec2(`
    DescribeInstances DescribeRegions DescribeRouteTables DescribeSecurityGroups DescribeSubnets
    DescribeVolumes DescribeVpcs`),
  ...elb(`
    DescribeListeners DescribeLoadBalancerAttributes DescribeLoadBalancerPolicies
    DescribeLoadBalancers DescribeTargetGroups DescribeTargetHealth`),
  'iam:CreateServiceLinkedRole',
  'kms:DescribeKey',
];
const CREATES = [
  ...ec2('CreateSecurityGroup CreateVolume'),
  ...elb('CreateListener CreateLoadBalancer CreateTargetGroup'),
];
const CHANGES = [
  ...ec2(`
    AttachVolume AuthorizeSecurityGroupIngress CreateRoute DeleteRoute DeleteSecurityGroup
    DeleteVolume DetachVolume ModifyInstanceAttribute ModifyVolume RevokeSecurityGroupIngress`),
  ...elb(`
    AddTags ApplySecurityGroupsToLoadBalancer AttachLoadBalancerToSubnets ConfigureHealthCheck
    CreateLoadBalancerListeners CreateLoadBalancerPolicy DeleteListener DeleteLoadBalancer
    DeleteLoadBalancerListeners DeleteTargetGroup DeregisterInstancesFromLoadBalancer
    DeregisterTargets DetachLoadBalancerFromSubnets ModifyListener ModifyLoadBalancerAttributes
    ModifyTargetGroup RegisterInstancesWithLoadBalancer RegisterTargets
    SetLoadBalancerPoliciesForBackendServer SetLoadBalancerPoliciesOfListener`),
];

/** Cluster API Provider AWS: the cloud provider's policy of `clusterawsadm`. */
const CAPA_ACTIONS = [...READS, ...CREATES, ...CHANGES, 'ec2:CreateTags'];

/** cloud-provider-aws: the control plane's policy in its prerequisites. */
export const UPSTREAM_ACTIONS: readonly string[] = [
  ...CAPA_ACTIONS,
  ...ec2('DescribeAvailabilityZones DescribeInstanceTopology'),
  ...elb('SetSecurityGroups'),
];

/** kOps: the rights of the cloud controller with routes, and those of the EBS driver. */
function kops(key: string, value: string): Statement[] {
  const requested = { [`aws:RequestTag/${key}`]: value };
  const tagged = { [`aws:ResourceTag/${key}`]: value };
  const Resource = ['arn:*:ec2:*:*:security-group/*', 'arn:*:ec2:*:*:volume/*'];
  const reads = ec2(`
    DescribeAccountAttributes DescribeAvailabilityZones DescribeTags DescribeVolumesModifications`);
  return [
    { Action: [...READS, ...reads], Resource: '*' },
    { Action: CHANGES, Resource: '*', Condition: { StringEquals: tagged } },
    { Action: CREATES, Resource: '*', Condition: { StringEquals: requested } },
    { Action: ec2('CreateSecurityGroup'), Resource: 'arn:*:ec2:*:*:vpc/*' },
    {
      Action: ec2('CreateTags'),
      Resource,
      Condition: {
        StringEquals: { ...requested, 'ec2:CreateAction': ['CreateSecurityGroup', 'CreateVolume'] },
      },
    },
    {
      Action: ec2('CreateTags DeleteTags'),
      Resource,
      Condition: { StringEquals: tagged, Null: { [`aws:RequestTag/${key}`]: 'true' } },
    },
  ];
}

export function statementsOf(policy: Exclude<PolicyName, 'admin'>, clusterId: string): Statement[] {
  switch (policy) {
    case 'outtree': {
      const text = JSON.stringify([...SHIPPED_POLICIES.values()].flat());
      const filled = text.replaceAll('CLUSTER_ID', clusterId).replaceAll('ROLE_ARN', '*');
      return JSON.parse(filled) as Statement[];
    }
    case 'shadow':
      return [...(SHIPPED_POLICIES.get('shadow.json') ?? [])];
    case 'upstream':
      return [{ Action: UPSTREAM_ACTIONS, Resource: '*' }];
    case 'capa':
      return [{ Action: CAPA_ACTIONS, Resource: '*' }];
    case 'kops':
      // kOps asks for the first tag, which the tests' clusters lack. Theirs stands in for it.
      return [
        ...kops('KubernetesCluster', clusterId),
        ...kops(`kubernetes.io/cluster/${clusterId}`, 'owned'),
      ];
  }
}

export function defaultPolicy(): PolicyName {
  const { OUTTREE_IAM_POLICY: name = 'outtree' } = process.env;
  const policy = POLICY_NAMES.find((known) => known === name);
  if (policy) return policy;
  throw new Error(`OUTTREE_IAM_POLICY is "${name}", and not one of ${POLICY_NAMES.join(', ')}`);
}
