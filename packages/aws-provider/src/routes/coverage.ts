// Pure: how far the pod routes reach when there are several route tables.

import type { RouteTable } from '@aws-sdk/client-ec2';
import type { Route } from '@outtree/cloud-provider-api';
import { toMachineRoute } from './machine-routes.js';

/** One for each table that has it, so that each is judged and deleted alone. */
export function machineRoutesIn(tables: readonly RouteTable[]): (Route & { target: string })[] {
  const routes = tables.flatMap(({ RouteTableId: table, Routes = [] }) =>
    Routes.flatMap(toMachineRoute).map((route) => ({ ...route, table })),
  );
  const keyOf = ({ destinationCidr, target }: Route): string => [destinationCidr, target].join();
  const copies = new Map<string, number>();
  for (const key of routes.map(keyOf)) copies.set(key, (copies.get(key) ?? 0) + 1);
  return routes.map((route) => ({
    ...route,
    incomplete: copies.get(keyOf(route)) !== tables.length,
  }));
}

/**
 * Whether one of these subnets may send its traffic by `table`. A subnet with no table of its own
 * has the VPC's main one, and only `tables` are known.
 */
export function routesAnyOf(
  table: RouteTable,
  tables: readonly RouteTable[],
  subnetIds: readonly string[],
): boolean {
  const isMain = table.Associations?.some(({ Main }) => Main) ?? false;
  return subnetIds.some((id) => {
    const own = tables.find((each) => each.Associations?.some(({ SubnetId }) => SubnetId === id));
    return own ? own === table : isMain;
  });
}
