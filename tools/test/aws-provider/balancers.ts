import type { CloudService } from '@outtree/cloud-provider-api';
import { expect } from 'vitest';
import { recordingCall, useAws } from './harness.js';

/** A cluster in one zone, for tests of a single load balancer. */
export function useOneBalancer() {
  const world = useAws({ zones: 1 });
  const call = recordingCall();

  async function setUp() {
    const nodes = await world.launchNodes(2);
    const { loadBalancers } = await world.start();
    const ensure = (wanted: CloudService) => loadBalancers.ensure(wanted, nodes, call);
    const reasons = async (wanted: CloudService) =>
      (await ensure(wanted)).unapplied.map(({ reason }) => reason);
    return { nodes, loadBalancers, ensure, reasons };
  }

  async function balancer() {
    const { classicLoadBalancers, networkLoadBalancers } = await world.aws.inventory();
    const all = [...classicLoadBalancers, ...networkLoadBalancers];
    expect(all).toHaveLength(1);
    return all[0]!;
  }

  async function backends() {
    const { classicLoadBalancers, targetGroups } = await world.aws.inventory();
    return classicLoadBalancers[0]?.instances ?? targetGroups[0]!.targets.map(({ id }) => id);
  }

  async function addSubnet(name: string, zone: string, CidrBlock: string) {
    const tags = { Name: name, 'kubernetes.io/role/elb': '1', ...world.cluster.clusterTag };
    const { Subnet } = await world.aws.ec2.createSubnet({
      VpcId: world.cluster.vpcId,
      AvailabilityZone: zone,
      CidrBlock,
      TagSpecifications: [
        {
          ResourceType: 'subnet',
          Tags: Object.entries(tags).map(([Key, Value]) => ({ Key, Value })),
        },
      ],
    });
    const SubnetId = Subnet!.SubnetId!;
    await world.aws.ec2.associateRouteTable({
      SubnetId,
      RouteTableId: world.cluster.publicRouteTableId,
    });
    return SubnetId;
  }

  async function enableIpv6() {
    const { vpcId: VpcId, zones } = world.cluster;
    await world.aws.ec2.associateVpcCidrBlock({ VpcId, AmazonProvidedIpv6CidrBlock: true });
    const SubnetId = zones[0].publicSubnetId;
    await world.aws.ec2.associateSubnetCidrBlock({ SubnetId, Ipv6CidrBlock: '2600:1f18::/64' });
  }

  return { world, call, setUp, balancer, backends, addSubnet, enableIpv6 };
}
