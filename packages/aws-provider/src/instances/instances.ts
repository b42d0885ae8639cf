import type { Instances, InstanceState } from '@outtree/cloud-provider-api';
import type { Cloud } from '../cloud.js';
import { isOutside, placeOf, zoneInProviderId } from '../regions.js';
import { nodeAddresses } from './addresses.js';
import { type FindFargateTask, isFargate } from './fargate.js';
import { type Locator, notFound } from './locate.js';
import { referenceOf } from './node-reference.js';

const STATES: Readonly<Record<string, InstanceState>> = {
  stopped: 'shutdown',
  terminated: 'terminated',
};

export function createInstances(
  { config, region }: Cloud,
  locator: Locator,
  findTask: FindFargateTask,
): Instances {
  return {
    async metadata(node, call) {
      const reference = referenceOf(node);
      if (reference.kind === 'fargate') {
        const task = await findTask(reference.ip, call.signal);
        if (!task) throw notFound(node);
        const given = node.spec?.providerID ?? '';
        const providerID = given === '' ? `aws:///${task.zone}/${node.metadata.name}` : given;
        return { providerID, addresses: task.addresses };
      }
      const instance = await locator.require(node, call);
      return {
        providerID: `aws:///${instance.zone}/${instance.id}`,
        instanceType: instance.type,
        addresses: nodeAddresses(instance, config.nodeIpFamilies, node.status?.addresses),
      };
    },

    async state(node, call) {
      call.signal.throwIfAborted();
      const reference = referenceOf(node);
      if (reference.kind === 'foreign' || isOutside(region, zoneInProviderId(node)))
        return 'foreign';
      const absent = isOutside(region, placeOf(node)) ? 'foreign' : 'not-found';
      if (reference.kind === 'fargate') {
        return (await findTask(reference.ip, call.signal)) ? 'running' : absent;
      }
      const instance = await locator.find(node, 0, call);
      return instance ? (STATES[instance.state] ?? 'running') : absent;
    },

    endsWithoutRecord: isFargate,
  };
}
