import type { TestAws } from '../../src/aws/index.js';
import { singleRules } from '../../src/aws/rules.js';

interface Client {
  readonly client?: string;
  /** The Nodes' security groups, by the `Name` tags of their instances. Others are in `nodes`. */
  readonly nodeGroups?: Readonly<Record<string, string>>;
}

export type Wiring = Awaited<ReturnType<typeof readWiring>>;

/** The little of an account that decides where traffic goes. It takes a third of an inventory's reads. */
export async function readWiring({ ec2, elb, elbv2 }: TestAws) {
  const { Tags = [] } = await ec2.describeTags({
    Filters: [{ Name: 'resource-type', Values: ['instance'] }],
  });
  const nodeOf = (id?: string) =>
    Tags.find(({ ResourceId, Key }) => ResourceId === id && Key === 'Name')!.Value!;
  const { SecurityGroups = [] } = await ec2.describeSecurityGroups({});
  const { LoadBalancerDescriptions: classic = [] } = await elb.describeLoadBalancers({});
  const { LoadBalancers: network = [] } = await elbv2.describeLoadBalancers({});
  const { TargetGroups = [] } = await elbv2.describeTargetGroups({});

  const routes = classic.flatMap((found) =>
    found.ListenerDescriptions!.map(({ Listener }) => ({
      name: found.LoadBalancerName,
      groups: found.SecurityGroups ?? [],
      port: Listener!.LoadBalancerPort!,
      nodePort: Listener!.InstancePort!,
      nodes: found.Instances!.map(({ InstanceId }) => nodeOf(InstanceId)),
      keepsClient: false,
    })),
  );
  for (const { LoadBalancerName: name, LoadBalancerArn, SecurityGroups: groups = [] } of network) {
    const { Listeners = [] } = await elbv2.describeListeners({ LoadBalancerArn });
    for (const { Port, DefaultActions } of Listeners) {
      const { TargetGroupArn } = DefaultActions![0]!;
      const { TargetHealthDescriptions = [] } = await elbv2.describeTargetHealth({
        TargetGroupArn,
      });
      const nodes = TargetHealthDescriptions.filter(
        ({ TargetHealth }) => TargetHealth!.State !== 'draining',
      ).map(({ Target }) => nodeOf(Target!.Id));
      const nodePort = TargetGroups.find((each) => each.TargetGroupArn === TargetGroupArn)!.Port!;
      routes.push({ name, groups, port: Port!, nodePort, nodes, keepsClient: true });
    }
  }
  const groups = SecurityGroups.map(({ GroupId, GroupName, IpPermissions }) => ({
    id: GroupId!,
    name: GroupName!,
    rules: singleRules(IpPermissions),
  }));
  const counts = {
    classic: classic.length,
    network: network.length,
    targetGroups: TargetGroups.length,
    rules: groups.map(({ name, rules }) => `${name} ${rules.length}`).sort(),
  };
  return { routes, groups, counts };
}

/**
 * Every way that a client's TCP connection can take, as `PORT>NODE:NODE_PORT`: through the load
 * balancer's security groups, a listener, a registered backend and that Node's security group.
 */
export function pathsIn(
  wiring: Wiring,
  name: string,
  { client = '192.0.2.0/24', nodeGroups = {} }: Client = {},
): string[] {
  const admits = (group: string, port: number, sources: readonly string[]) =>
    wiring.groups
      .find((found) => found.id === group || found.name === group)
      ?.rules.some(
        ({ protocol, fromPort = 0, toPort = 0, source }) =>
          [...sources, '0.0.0.0/0'].includes(source) &&
          (protocol === '-1' || (protocol === 'tcp' && fromPort <= port && port <= toPort)),
      );
  return wiring.routes
    .filter((route) => route.name === name)
    .filter(
      ({ groups, port }) =>
        groups.length === 0 || groups.some((each) => admits(each, port, [client])),
    )
    .flatMap(({ groups, port, nodePort, nodes, keepsClient }) =>
      nodes
        .filter((node) =>
          admits(nodeGroups[node] ?? 'nodes', nodePort, keepsClient ? [...groups, client] : groups),
        )
        .map((node) => `${port}>${node}:${nodePort}`),
    )
    .sort();
}

export async function paths(aws: TestAws, name: string, client?: Client): Promise<string[]> {
  return pathsIn(await readWiring(aws), name, client);
}
