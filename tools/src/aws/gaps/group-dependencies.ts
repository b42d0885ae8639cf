import {
  afterSuccess,
  AwsError,
  type Layer,
  onActions,
  type Params,
  strings,
  textOf,
} from '../protocol.js';
import type { Account } from './account.js';

/** A security group cannot be deleted while a rule, an instance or a load balancer uses it. */
export function groupDependencies({ moto, ec2, settings }: Account): Layer[] {
  /** By the name of a classic load balancer, or the ARN of a network one. */
  const attached = new Map<string, string[]>();
  const refusalsLeft = new Map<string, number>();

  function attach(params: Params, loadBalancer = ''): void {
    attached.set(loadBalancer, strings(params, 'SecurityGroups.member'));
  }

  function release(loadBalancer = ''): void {
    for (const group of attached.get(loadBalancer) ?? []) {
      refusalsLeft.set(group, settings.refusalsAfterRelease);
    }
    attached.delete(loadBalancer);
  }

  async function inUse(groupId: string): Promise<boolean> {
    if ([...attached.values()].some((groups) => groups.includes(groupId))) return true;
    const refusals = refusalsLeft.get(groupId) ?? 0;
    if (refusals > 0) {
      refusalsLeft.set(groupId, refusals - 1);
      return true;
    }
    for (const [id, { rules }] of ec2.groups) {
      if (id !== groupId && rules.some(({ source }) => source === groupId)) return true;
    }
    const { Reservations = [] } = await moto.ec2.describeInstances({
      Filters: [
        { Name: 'instance.group-id', Values: [groupId] },
        { Name: 'instance-state-name', Values: ['pending', 'running', 'stopping', 'stopped'] },
      ],
    });
    return Reservations.length > 0;
  }

  const attachToClassic = afterSuccess((params) => attach(params, params.LoadBalancerName));
  return [
    onActions('ec2', {
      async DeleteSecurityGroup(request, next) {
        const { GroupId = '' } = request.params;
        if (!(await inUse(GroupId))) return next(request);
        throw new AwsError('DependencyViolation', `resource ${GroupId} has a dependent object`);
      },
    }),
    onActions('elb', {
      CreateLoadBalancer: attachToClassic,
      ApplySecurityGroupsToLoadBalancer: attachToClassic,
      DeleteLoadBalancer: afterSuccess((params) => release(params.LoadBalancerName)),
    }),
    onActions('elbv2', {
      CreateLoadBalancer: afterSuccess((params, reply) =>
        attach(params, textOf(reply, 'LoadBalancerArn')),
      ),
      SetSecurityGroups: afterSuccess((params) => attach(params, params.LoadBalancerArn)),
      DeleteLoadBalancer: afterSuccess((params) => release(params.LoadBalancerArn)),
    }),
  ];
}
