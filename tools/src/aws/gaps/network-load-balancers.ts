import { REGION } from '../clients.js';
import {
  afterSuccess,
  type AwsReply,
  editReply,
  type Layer,
  members,
  onActions,
  type Params,
  structures,
  textOf,
} from '../protocol.js';
import { Replays } from './replays.js';

/** Repeated creates, the form of the host name, and fixed addresses. */
export function networkLoadBalancers(): Layer {
  const loadBalancers = new Replays({
    key: 'Name',
    id: 'LoadBalancerArn',
    conflict: 'DuplicateLoadBalancerName',
  });
  const targetGroups = new Replays({
    key: 'Name',
    id: 'TargetGroupArn',
    conflict: 'DuplicateTargetGroupName',
  });
  const subnetMappings = new Map<string, Params[]>();

  function rememberMappings(params: Params, arn = ''): void {
    subnetMappings.set(arn, structures(params, 'SubnetMappings.member'));
  }

  function restore(reply: AwsReply): AwsReply {
    return editReply(reply, 'LoadBalancerArn', (loadBalancer, arn) => {
      // Unlike a classic load balancer's, this name has the region after "elb".
      loadBalancer.DNSName = `${arn.split('/').slice(-2).join('-')}.elb.${REGION}.amazonaws.com`;
      for (const zone of members(loadBalancer, 'AvailabilityZones')) {
        const { AllocationId, PrivateIPv4Address } =
          subnetMappings.get(arn)?.find(({ SubnetId }) => SubnetId === zone.SubnetId) ?? {};
        if (AllocationId ?? PrivateIPv4Address) {
          zone.LoadBalancerAddresses = { member: [{ AllocationId, PrivateIPv4Address }] };
        }
      }
    });
  }

  return onActions('elbv2', {
    async CreateLoadBalancer(request, next) {
      const reply = await loadBalancers.create(request, next);
      rememberMappings(request.params, textOf(reply, 'LoadBalancerArn'));
      return restore(reply);
    },
    DescribeLoadBalancers: async (request, next) => restore(await next(request)),
    SetSubnets: afterSuccess((params) => rememberMappings(params, params.LoadBalancerArn)),
    DeleteLoadBalancer: afterSuccess((params) => loadBalancers.forget(params.LoadBalancerArn)),
    CreateTargetGroup: targetGroups.create,
    DeleteTargetGroup: afterSuccess((params) => targetGroups.forget(params.TargetGroupArn)),
  });
}
