import {
  AuthorizeSecurityGroupIngressCommand,
  CreateRouteCommand,
  CreateSecurityGroupCommand,
  CreateTagsCommand,
  DeleteRouteCommand,
  DeleteSecurityGroupCommand,
  DescribeAddressesCommand,
  DescribeAvailabilityZonesCommand,
  DescribeInstancesCommand,
  DescribeInstanceTopologyCommand,
  DescribeRouteTablesCommand,
  DescribeSecurityGroupsCommand,
  DescribeSubnetsCommand,
  DescribeVpcsCommand,
  ModifyInstanceAttributeCommand,
  RevokeSecurityGroupIngressCommand,
} from '@aws-sdk/client-ec2';
import {
  DescribeLoadBalancersCommand,
  DescribeTagsCommand,
} from '@aws-sdk/client-elastic-load-balancing';
import { DescribeTargetGroupsCommand } from '@aws-sdk/client-elastic-load-balancing-v2';
import type { Api, Command } from '../clients/api.js';
import { AwsError, isDenied } from '../clients/errors.js';
import type { Instance } from '../instances/instance.js';
import { portRule, toPermission } from '../load-balancers/groups/rules.js';
import type { Sync } from '../load-balancers/sync.js';
import { toAwsTags } from '../tags.js';
import { failure, ok, unchecked, type Verdict, warning } from './findings.js';

/** Real resources to try requests on. A probe whose resource is missing is left unchecked. */
export interface Samples {
  readonly instance?: Instance;
  readonly nodeGroupId?: string;
  /** The security group of a load balancer. */
  readonly ownGroupId?: string;
  readonly routeTableId?: string;
  readonly routesEnabled: boolean;
}

interface Probe {
  readonly action: string;
  readonly api: Api;
  readonly command: Command<unknown> | undefined;
  /** What is lost without the action, if the rest works. */
  readonly withoutIt?: string;
}

/** Reserved for documentation, so no real rule or route has it. */
const NOWHERE = '192.0.2.255/32';

export async function checkPermissions(sync: Sync, samples: Samples): Promise<Verdict[]> {
  const probes = [...reads(sync), ...dryRuns(sync, samples)];
  const outcomes = await Promise.all(
    probes.map(async (probe) => ({ ...probe, outcome: await attempt(probe, sync.signal) })),
  );
  const actions = (wanted: string): string[] =>
    outcomes.filter(({ outcome }) => outcome === wanted).map(({ action }) => action);
  const denials = outcomes
    .filter(({ outcome }) => outcome === 'denied')
    .map(({ action, withoutIt }) => {
      const remedy = `allow ${action} in the IAM policy of ${sync.cloud.config.roleArn ?? "this program's role"}`;
      return withoutIt
        ? warning(`${action} is denied, so ${withoutIt}`, remedy)
        : failure(`${action} is denied`, remedy);
    });
  const [allowed, unknown] = [actions('allowed'), actions('unknown')];
  return [
    ...denials,
    ...(allowed.length > 0 ? [ok(`allowed: ${allowed.join(', ')}`)] : []),
    ...(unknown.length > 0 ? [unchecked(`could not be tried: ${unknown.join(', ')}`)] : []),
    unchecked(
      'the other elasticloadbalancing actions and iam:CreateServiceLinkedRole, which have no dry run',
    ),
  ];
}

async function attempt(
  { api, command }: Probe,
  signal: AbortSignal,
): Promise<'allowed' | 'denied' | 'unknown'> {
  if (!command) return 'unknown';
  try {
    await api.send(command, signal);
    return 'allowed';
  } catch (error) {
    if (!(error instanceof AwsError) || error.operation === 'AssumeRole') throw error;
    if (isDenied(error)) return 'denied';
    return ['DryRunOperation', 'LoadBalancerNotFound'].includes(error.code) ? 'allowed' : 'unknown';
  }
}

function reads({ cloud: { clients } }: Sync): Probe[] {
  const ec2 = (name: string, command: Command<unknown>, withoutIt?: string): Probe => ({
    action: `ec2:${name}`,
    api: clients.ec2,
    command,
    withoutIt,
  });
  const few = { MaxResults: 5 };
  return [
    ec2('DescribeInstances', new DescribeInstancesCommand(few)),
    ec2('DescribeSubnets', new DescribeSubnetsCommand(few)),
    ec2('DescribeRouteTables', new DescribeRouteTablesCommand(few)),
    ec2('DescribeSecurityGroups', new DescribeSecurityGroupsCommand(few)),
    // Elastic Load Balancing makes these two in the caller's name.
    ec2('DescribeVpcs', new DescribeVpcsCommand(few)),
    ec2(
      'DescribeAddresses',
      new DescribeAddressesCommand({ DryRun: true }),
      'no NLB can be created with Elastic IPs',
    ),
    ec2(
      'DescribeAvailabilityZones',
      new DescribeAvailabilityZonesCommand({}),
      'zone ID labels are skipped',
    ),
    ec2(
      'DescribeInstanceTopology',
      new DescribeInstanceTopologyCommand({}),
      'topology labels are skipped',
    ),
    {
      action: 'elasticloadbalancing:DescribeLoadBalancers',
      api: clients.elb,
      command: new DescribeLoadBalancersCommand({ PageSize: 1 }),
    },
    {
      action: 'elasticloadbalancing:DescribeTargetGroups',
      api: clients.elbv2,
      command: new DescribeTargetGroupsCommand({ PageSize: 1 }),
    },
    {
      action: 'elasticloadbalancing:DescribeTags',
      api: clients.elb,
      command: new DescribeTagsCommand({ LoadBalancerNames: ['outtree-doctor'] }),
      withoutIt: 'tag repair and the search for orphaned NLBs are skipped',
    },
  ];
}

function dryRuns({ cloud }: Sync, samples: Samples): Probe[] {
  const { instance, nodeGroupId: GroupId, ownGroupId, routeTableId: RouteTableId } = samples;
  const DryRun = true;
  const Tags = toAwsTags(cloud.cluster.owned);
  const rule = { DryRun, GroupId, IpPermissions: [toPermission(portRule('TCP', 9, NOWHERE))] };
  const route = { DryRun, RouteTableId, DestinationCidrBlock: NOWHERE };
  const commands: Record<string, Command<unknown> | undefined> = {
    CreateSecurityGroup: new CreateSecurityGroupCommand({
      DryRun,
      VpcId: cloud.vpcId,
      GroupName: 'k8s-elb-dry-run',
      Description: 'A dry run',
      TagSpecifications: [{ ResourceType: 'security-group', Tags }],
    }),
    CreateTags: ownGroupId
      ? new CreateTagsCommand({ DryRun, Resources: [ownGroupId], Tags })
      : undefined,
    DeleteSecurityGroup: ownGroupId
      ? new DeleteSecurityGroupCommand({ DryRun, GroupId: ownGroupId })
      : undefined,
    AuthorizeSecurityGroupIngress: GroupId
      ? new AuthorizeSecurityGroupIngressCommand(rule)
      : undefined,
    RevokeSecurityGroupIngress: GroupId ? new RevokeSecurityGroupIngressCommand(rule) : undefined,
  };
  if (samples.routesEnabled) {
    const InstanceId = instance?.id;
    const SourceDestCheck = { Value: instance?.checksSourceAndDestination };
    commands.CreateRoute =
      RouteTableId && instance ? new CreateRouteCommand({ ...route, InstanceId }) : undefined;
    commands.DeleteRoute = RouteTableId ? new DeleteRouteCommand(route) : undefined;
    commands.ModifyInstanceAttribute =
      instance && new ModifyInstanceAttributeCommand({ DryRun, InstanceId, SourceDestCheck });
  }
  return Object.entries(commands).map(([name, command]) => ({
    action: `ec2:${name}`,
    api: cloud.clients.ec2,
    command,
  }));
}
