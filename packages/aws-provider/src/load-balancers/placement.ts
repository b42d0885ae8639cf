import { CloudError } from '@outtree/cloud-provider-api';
import type { Backend } from './backends.js';
import type { CommonModel } from './model/common.js';
import { discoverSubnets, namedSubnets, noSubnetRemedy, type Subnet } from './subnets.js';
import type { Sync } from './sync.js';

/** Where a load balancer stands. */
export interface Standing {
  readonly internal: boolean;
  readonly subnetIds: readonly string[];
}

export async function subnetsOf(sync: Sync, { subnetIds }: Standing): Promise<Subnet[]> {
  return (await sync.read(sync.account.subnets)).filter(({ id }) => subnetIds.includes(id));
}

/** Where it should stand. */
export async function chooseSubnets(
  sync: Sync,
  model: CommonModel,
  members: readonly Backend[],
  standing: Standing = { internal: model.internal, subnetIds: [] },
): Promise<Subnet[]> {
  const listed = await sync.read(sync.account.subnets);
  const known = new Set<string | undefined>(listed.map(({ id }) => id));
  const outdated = members.some(({ instance }) => !known.has(instance.subnetId));
  const all = outdated ? await sync.account.subnets(Infinity, sync.signal) : listed;
  if (model.subnets.length > 0) return namedSubnets(all, model.subnets);

  const discovered = discoverSubnets(all, {
    cluster: sync.cloud.cluster,
    internal: standing.internal,
    current: standing.subnetIds,
    irregularZones: await irregularZones(sync, all),
  });
  const subnets = discovered.length > 0 ? discovered : await subnetsOf(sync, standing);
  if (subnets.length > 0) return subnets;
  throw new CloudError(`no subnet suits the load balancer; ${noSubnetRemedy(standing.internal)}`);
}

export async function irregularZones(
  { findZone, signal }: Sync,
  subnets: readonly Subnet[],
): Promise<Set<string>> {
  const names = [...new Set(subnets.map(({ zone }) => zone))];
  const zones = await Promise.all(names.map((name) => findZone(name, signal)));
  return new Set(names.filter((_, index) => !zones[index]?.isRegular));
}
