import type { RouteTable } from '@aws-sdk/client-ec2';
import type { ClusterFacts } from '@outtree/cloud-provider-api';
import type { Backends } from '../load-balancers/backends.js';
import { chooseNodeGroups } from '../load-balancers/groups/node-groups.js';
import { isIpv6Range } from '../load-balancers/model/source-ranges.js';
import { irregularZones } from '../load-balancers/placement.js';
import { discoverSubnets, noSubnetRemedy } from '../load-balancers/subnets.js';
import type { Sync } from '../load-balancers/sync.js';
import { findPodRouteTables } from '../routes/route-table.js';
import { failure, fromMessage, ok, unchecked, type Verdict, warning } from './findings.js';

/** AWS's defaults. The account's own quotas cannot be read with the documented IAM policy. */
export const RULES_PER_GROUP = 60;
const ROUTES_PER_TABLE = 50;
const NEARLY_FULL = 0.8;

export async function checkSubnets(sync: Sync, { members }: Backends): Promise<Verdict[]> {
  const { cluster, vpcId } = sync.cloud;
  const all = await sync.read(sync.account.subnets);
  if (all.length === 0) {
    return [
      failure(
        `${vpcId} has no subnets, or does not exist`,
        'correct VPC or Region in the cloud config',
      ),
    ];
  }
  const request = { cluster, current: [], irregularZones: await irregularZones(sync, all) };
  const nodeZones = [...new Set(members.map(({ instance }) => instance.zone))].sort();

  return [false, true].map((internal) => {
    const kind = `${internal ? 'internal' : 'public'} load balancers`;
    const chosen = discoverSubnets(all, { ...request, internal });
    const missed = nodeZones.filter((zone) => !chosen.some((subnet) => subnet.zone === zone));
    if (chosen.length === 0) return warning(`no subnet suits ${kind}`, noSubnetRemedy(internal));
    if (missed.length > 0) {
      const message = `${kind} have no subnet in ${missed.join(', ')}, so Nodes there get no traffic`;
      return warning(message, noSubnetRemedy(internal));
    }
    return ok(`${kind} go in ${chosen.map(({ id, zone }) => `${id} (${zone})`).join(', ')}`);
  });
}

export async function checkRouteTable(
  sync: Sync,
  { nodes, routesEnabled }: ClusterFacts,
): Promise<Verdict[]> {
  if (!routesEnabled) return [unchecked('routes are turned off')];
  const tables = await findPodRouteTables(sync.cloud, sync.signal);
  return tables.map((table) => checkRoomForRoutes(table, nodes.length));
}

function checkRoomForRoutes(
  { RouteTableId = '', Routes = [] }: RouteTable,
  nodeCount: number,
): Verdict {
  const fixed = Routes.filter(
    (route) => route.DestinationCidrBlock && !route.NetworkInterfaceId && !route.InstanceId,
  );
  const needed = Math.max(Routes.length, fixed.length + nodeCount);
  const message = `${RouteTableId} needs ${needed} routes`;
  return needed < ROUTES_PER_TABLE * NEARLY_FULL
    ? ok(message)
    : warning(
        `${message}, and the account's quota may be as low as ${ROUTES_PER_TABLE}`,
        'check the quota "Routes per route table", and raise it before adding Nodes',
      );
}

export async function checkNodeGroups(sync: Sync, { members }: Backends): Promise<Verdict[]> {
  const { cluster, config } = sync.cloud;
  if (!config.manageNodeRules) return [unchecked('DisableSecurityGroupIngress is set')];
  if (members.length === 0) return [unchecked('no Node is a backend')];
  const groups = await sync.read(sync.account.groups);
  const { ids, warnings, complete } = chooseNodeGroups(members, groups, cluster);
  const headroom = groups
    .filter(({ id }) => ids.has(id))
    .map(({ id, name, rules }) => {
      // The quota applies to each IP family on its own.
      const count = rules.filter(({ source }) => !isIpv6Range(source)).length;
      const message = `${id} (${name}) uses ${count} of the ${RULES_PER_GROUP} inbound rules allowed by default`;
      if (count < RULES_PER_GROUP * NEARLY_FULL) return ok(message);
      return warning(
        message,
        'run "ccm orphans", raise the quota, or set NLBSecurityGroupMode = Managed',
      );
    });
  return [
    ...warnings.map(({ message }) =>
      fromMessage(complete ? warning : failure, message, 'tag one group'),
    ),
    ...headroom,
  ];
}
