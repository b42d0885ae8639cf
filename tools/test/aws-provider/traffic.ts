import type { Inventory, TestAws } from '../../src/aws/index.js';

/** The Nodes' security groups, by the `Name` tags of their instances. Others are in `nodes`. */
export type NodeGroups = Readonly<Record<string, string>>;

/**
 * Every way that a client's TCP connection can take, as `PORT>NODE:NODE_PORT`: through the load
 * balancer's security groups, a listener, a registered backend and that Node's security group.
 */
export async function paths(
  aws: TestAws,
  name: string,
  { client = '192.0.2.0/24', nodeGroups = {} }: { client?: string; nodeGroups?: NodeGroups } = {},
): Promise<string[]> {
  const inventory = await aws.inventory();
  const admits = (group: string, port: number | undefined, sources: readonly string[]) =>
    inventory.securityGroups
      .find((found) => found.name === group)
      ?.rules.some(
        ({ protocol, fromPort = 0, toPort = 0, source }) =>
          [...sources, '0.0.0.0/0'].includes(source) &&
          (protocol === '-1' || (protocol === 'tcp' && fromPort <= port! && port! <= toPort)),
      );
  return routesOf(inventory, name)
    .filter(
      ({ groups, port }) =>
        groups.length === 0 || groups.some((each) => admits(each, port, [client])),
    )
    .flatMap(({ groups, port, nodePort, nodes, keepsClient }) =>
      nodes
        .filter((node) =>
          admits(nodeGroups[node] ?? 'nodes', nodePort, keepsClient ? [...groups, client] : groups),
        )
        .map((node) => `${port!}>${node}:${nodePort!}`),
    )
    .sort();
}

function routesOf(
  { classicLoadBalancers, networkLoadBalancers, targetGroups }: Inventory,
  name: string,
) {
  const isIt = (found: { name?: string }) => found.name === name;
  return [
    ...classicLoadBalancers
      .filter(isIt)
      .flatMap(({ securityGroups: groups, listeners, instances }) =>
        listeners.map(({ port, instancePort: nodePort }) => ({
          groups,
          port,
          nodePort,
          nodes: instances,
          keepsClient: false,
        })),
      ),
    ...networkLoadBalancers.filter(isIt).flatMap(({ securityGroups: groups, listeners }) =>
      listeners.map(({ port, targetGroup }) => {
        const { port: nodePort, targets } = targetGroups.find((each) => each.name === targetGroup)!;
        return { groups, port, nodePort, nodes: targets.map(({ id }) => id), keepsClient: true };
      }),
    ),
  ];
}
