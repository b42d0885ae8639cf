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

/** The table for pod routes: the configured one, or else the VPC's only one with the cluster tag. */
export async function findPodRouteTable(
  { clients, cluster, vpcId, config: { routeTableId } }: Cloud,
  signal: AbortSignal,
): Promise<RouteTable> {
  if (routeTableId) {
    const where = { 'route-table-id': routeTableId };
    const [table] = await describeRouteTables(clients.ec2, where, signal);
    if (table) return table;
    throw new CloudError(`route table ${routeTableId} does not exist; correct RouteTableID`);
  }
  const where = { 'vpc-id': vpcId };
  const tables = (await describeRouteTables(clients.ec2, where, signal)).filter((table) =>
    cluster.includes(fromAwsTags(table.Tags)),
  );
  if (tables[0] && tables.length === 1) return tables[0];
  const ids = tables.map((table) => table.RouteTableId).sort();
  const problem = ids.length > 0 ? `route tables ${ids.join(', ')} all have` : 'no route table has';
  throw new CloudError(
    `${problem} the tag ${cluster.key}; tag exactly one, or set RouteTableID in the cloud config`,
  );
}
