import { findCondition } from '@outtree/controller-framework';
import { Node, Service } from '@outtree/controller-framework/kinds';
import type { Inventory } from '../../aws/index.js';
import type { Machine } from '../../cloud.js';
import { cloudOf, createPrerequisites, untilAllHaveAddresses } from '../fixtures/cloud.js';
import { createService, prefixed, samples } from '../fixtures/load-balancers.js';
import type { Suite, World } from '../suite.js';

async function addRoutedMachine(world: World, name: string, podCIDR: string): Promise<Machine> {
  const machine = await cloudOf(world).addMachine(name);
  await world.patch(Node, machine.nodeName, { spec: { podCIDR, podCIDRs: [podCIDR] } });
  await world.until(`the route to ${name}`, async () => {
    const conditions = (await world.get(Node, machine.nodeName))?.status.conditions;
    return findCondition(conditions, 'NetworkUnavailable')?.reason === 'RouteCreated';
  });
  return machine;
}

function untilAws(
  world: World,
  what: string,
  test: (inventory: Inventory) => unknown,
): Promise<unknown> {
  return world.until(what, async () => test(await cloudOf(world).aws.inventory()));
}

/** Each of these is in docs/differences/aws.md. */
function dropIntendedDifferences(inventory: Inventory): void {
  const { networkLoadBalancers, securityGroups, targetGroups } = inventory;
  const udpProbes = targetGroups
    .filter(({ protocol }) => protocol === 'UDP')
    .map(({ port, healthCheck }) => {
      const probed = Number(healthCheck.port) || port;
      delete healthCheck.port;
      return probed;
    });
  for (const listener of networkLoadBalancers.flatMap(({ listeners }) => listeners))
    listener.tags = {};
  for (const group of securityGroups) {
    const { team, empty, ...otherTags } = group.tags;
    const open = group.rules.filter(
      ({ protocol, source }) => protocol === 'tcp' && source === '0.0.0.0/0',
    );
    group.tags = otherTags;
    group.rules = group.rules.filter(
      ({ description, fromPort }) =>
        !description?.includes('/health=') ||
        !(udpProbes.includes(fromPort) || open.some((rule) => rule.fromPort === fromPort)),
    );
  }
}

export const suite: Suite = {
  manager: 'ccm',
  controllers: ['service', 'route', 'cloud-node-lifecycle'],
  flags: () => [
    '--cluster-cidr=10.244.0.0/16',
    '--route-reconciliation-period=1s',
    '--node-monitor-period=1s',
  ],
  serial: true,
  needsUpstream: 'the account that it settles lives in the memory of moto and its proxy',
  scenarios: [
    {
      name: 'Nodes get routes, a taint when stopped, and are deleted when terminated',
      compare: [Node],
      // Either may try to route to the terminated machine before its Node is deleted.
      ignoreEvents: ['FailedToCreateRoute'],
      async run(world) {
        const { ec2 } = cloudOf(world).aws;
        await addRoutedMachine(world, 'stays', '10.244.0.0/24');
        const { id, nodeName } = await addRoutedMachine(world, 'goes', '10.244.1.0/24');
        await world.checkpoint('routed');
        await ec2.stopInstances({ InstanceIds: [id] });
        world.kubelets.setNodeState(nodeName, 'not-ready');
        await world.until('the taint', async () =>
          (await world.get(Node, nodeName))?.spec.taints?.some(({ key }) =>
            key.endsWith('/shutdown'),
          ),
        );
        await ec2.startInstances({ InstanceIds: [id] });
        world.kubelets.setNodeState(nodeName, 'ready');
        await world.until(
          'no taint',
          async () =>
            !(await world.get(Node, nodeName))?.spec.taints?.some(({ key }) =>
              key.endsWith('/shutdown'),
            ),
        );
        await world.checkpoint('restarted');
        await ec2.terminateInstances({ InstanceIds: [id] });
        world.kubelets.setNodeState(nodeName, 'not-ready');
        await world.until('the Node to go', async () => !(await world.get(Node, nodeName)));
        await untilAws(
          world,
          'its route to go',
          ({ routes }) => !routes.some(({ destination }) => destination === '10.244.1.0/24'),
        );
      },
    },
    {
      name: 'a classic load balancer is created, updated and deleted',
      compare: [Service],
      ignoreEvents: ['LoadBalancerSourceRanges'],
      async run(world) {
        const service = await createService(world.client, world.namespace, 'web', 0);
        await untilAllHaveAddresses(world);
        await world.checkpoint('created');
        await addRoutedMachine(world, 'joins', '10.244.2.0/24');
        await untilAws(world, 'the new backend', (inventory) =>
          JSON.stringify(inventory.classicLoadBalancers).includes('joins'),
        );
        await world.checkpoint('a Node joined');
        await world.patch(Service, 'web', {
          metadata: { annotations: prefixed({ 'connection-idle-timeout': '75' }) },
          spec: {
            ports: [{ port: 8443, nodePort: 30_001 }],
            loadBalancerSourceRanges: ['192.0.2.0/24'],
          },
        });
        await untilAws(world, 'the new port', (inventory) =>
          JSON.stringify(inventory.classicLoadBalancers).includes('8443'),
        );
        await world.checkpoint('updated');
        await world.client.delete(Service, service);
        await world.until('the Service to go', async () => !(await world.get(Service, 'web')));
      },
    },
    {
      name: 'every annotation gives the same resources',
      compare: [Service],
      adjust: (service) =>
        void Object.assign(service.metadata, {
          annotations: Object.keys(service.metadata.annotations ?? {}),
        }),
      adjustAws: dropIntendedDifferences,
      async run(world) {
        const cloud = cloudOf(world);
        await world.patch(Node, cloud.machines[0]?.nodeName ?? '', {
          metadata: { labels: { pool: 'edge' } },
        });
        for (const [slot, [name, sample]] of Object.entries(
          samples(await createPrerequisites(cloud)),
        ).entries()) {
          await createService(world.client, world.namespace, name, slot + 1, sample);
          await untilAllHaveAddresses(world);
        }
      },
    },
  ],
};
