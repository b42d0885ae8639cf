import { DescribeRouteTablesCommand, type RouteTable } from '@aws-sdk/client-ec2';
import { CloudError } from '@outtree/cloud-provider-api';
import type { Api } from '../clients/api.js';
import { filters } from '../clients/filters.js';
import type { Cloud } from '../cloud.js';
import { fromAwsTags } from '../tags.js';

export function describeRouteTables(
  ec2: Api,
  where: Parameters<typeof filters>[0],
  signal: AbortSignal,
): Promise<RouteTable[]> {
  return ec2.list(
    (NextToken) => new DescribeRouteTablesCommand({ Filters: filters(where), NextToken }),
    (page) => page.RouteTables,
    signal,
  );
}

/** The tables for pod routes: the configured one, or else all of the VPC's with the cluster tag. */
export async function findPodRouteTables(
  { clients, cluster, vpcId, config: { routeTableId } }: Cloud,
  signal: AbortSignal,
): Promise<RouteTable[]> {
  if (routeTableId) {
    const named = await describeRouteTables(
      clients.ec2,
      { 'route-table-id': routeTableId },
      signal,
    );
    if (named.length > 0) return named;
    throw new CloudError(`route table ${routeTableId} does not exist; correct RouteTableID`);
  }
  const tagged = (await describeRouteTables(clients.ec2, { 'vpc-id': vpcId }, signal))
    .filter((table) => cluster.includes(fromAwsTags(table.Tags)))
    .sort((a, b) => (a.RouteTableId ?? '').localeCompare(b.RouteTableId ?? ''));
  if (tagged.length > 0) return tagged;
  throw new CloudError(
    `no route table has the tag ${cluster.key}; tag those of the Nodes' subnets, or set RouteTableID in the cloud config`,
  );
}
