import { editReply, type Layer, members, onActions, strings, xmlReply } from '../protocol.js';
import type { Account } from './account.js';

const TYPES_WITH_TOPOLOGY = /^(hpc|trn|p3dn|p[4-6])/;

/** Instance topology, and the routes of instances that do not run. */
export function instances({ moto, ec2 }: Account): Layer {
  return onActions('ec2', {
    async DescribeRouteTables(request, next) {
      return editReply(await next(request), 'routeTableId', (table) => {
        for (const route of members(table, 'routeSet')) {
          if (typeof route.instanceId !== 'string') continue;
          const state = ec2.instances.get(route.instanceId)?.state ?? 'running';
          // A route really leads to a network interface, and only that outlives the instance.
          route.networkInterfaceId = route.instanceId.replace('i-', 'eni-');
          if (state !== 'running') route.state = 'blackhole';
          if (state === 'terminated') delete route.instanceId;
        }
      });
    },

    async DescribeInstanceTopology({ params }) {
      const ids = strings(params, 'InstanceId');
      const { Reservations = [] } = await moto.ec2.describeInstances({
        Filters: [{ Name: 'instance-state-name', Values: ['running'] }],
      });
      const item = Reservations.flatMap((reservation) => reservation.Instances ?? [])
        .filter(({ InstanceId = '' }) => ids.length === 0 || ids.includes(InstanceId))
        .filter(({ InstanceType = '' }) => TYPES_WITH_TOPOLOGY.test(InstanceType))
        .map(({ InstanceId = '', InstanceType, Placement: { AvailabilityZone = '' } = {} }) => ({
          instanceId: InstanceId,
          instanceType: InstanceType,
          availabilityZone: AvailabilityZone,
          networkNodeSet: { item: ['nn-top', `nn-${AvailabilityZone}`, `nn-${InstanceId}`] },
        }));
      return xmlReply({ DescribeInstanceTopologyResponse: { instanceSet: { item } } });
    },
  });
}
