import { CloudError, type CloudNode } from '@outtree/cloud-provider-api';
import type { Instance } from '../instances/instance.js';
import { type Backends, findBackends, findStrangers, hasLabels, someOf } from './backends.js';
import type { Model } from './model/model.js';
import { discoverSubnets, namedSubnets, noSubnetRemedy, type Subnet } from './subnets.js';
import type { Sync } from './sync.js';

/** Where a load balancer should stand, and which instances should be behind it. */
export interface Placement {
  readonly backends: Backends;
  /** Registered, though they are no Nodes and never were. */
  readonly strangers: readonly Instance[];
  readonly subnets: readonly Subnet[];
  readonly currentSubnets: readonly Subnet[];
}

interface CurrentPlacement {
  readonly internal: boolean;
  readonly subnetIds: readonly string[];
  readonly instanceIds: ReadonlySet<string | undefined>;
}

export async function findPlacement(
  sync: Sync,
  model: Model,
  nodes: readonly CloudNode[],
  current: CurrentPlacement = { internal: model.internal, subnetIds: [], instanceIds: new Set() },
): Promise<Placement> {
  const { proven } = sync.account.knownNodes;
  const selected = nodes.filter((node) => hasLabels(node, model.nodeLabels));
  const [backends, strangers, listed] = await Promise.all([
    findBackends(sync, selected, current.instanceIds, sync.signal, proven),
    findStrangers(sync, current.instanceIds),
    sync.read(sync.account.subnets),
  ]);
  warnOfUntagged(sync, backends);
  for (const { instance } of backends.members) proven.add(instance.id);

  const known = new Set<string | undefined>(listed.map(({ id }) => id));
  const outdated = backends.members.some(({ instance }) => !known.has(instance.subnetId));
  const all = outdated ? await sync.account.subnets(Infinity, sync.signal) : listed;
  const currentSubnets = all.filter(({ id }) => current.subnetIds.includes(id));
  if (model.subnets.length > 0) {
    return { backends, strangers, currentSubnets, subnets: namedSubnets(all, model.subnets) };
  }

  const discovered = discoverSubnets(all, {
    cluster: sync.cloud.cluster,
    internal: current.internal,
    current: current.subnetIds,
    irregularZones: await irregularZones(sync, all),
  });
  const subnets = discovered.length > 0 ? discovered : currentSubnets;
  if (subnets.length > 0) return { backends, strangers, currentSubnets, subnets };
  throw new CloudError(`no subnet suits the load balancer; ${noSubnetRemedy(current.internal)}`);
}

export async function irregularZones(
  { findZone, signal }: Sync,
  subnets: readonly Subnet[],
): Promise<Set<string>> {
  const names = [...new Set(subnets.map(({ zone }) => zone))];
  const zones = await Promise.all(names.map((name) => findZone(name, signal)));
  return new Set(names.filter((_, index) => !zones[index]?.isRegular));
}

function warnOfUntagged({ call, cloud: { cluster } }: Sync, { members, excluded }: Backends): void {
  const warn = (nodes: readonly { node: string }[], fate: string): void => {
    if (nodes.length === 0) return;
    const message = `${someOf(nodes.map(({ node }) => node))} ${fate}; give their instances the tag ${cluster.key}`;
    call.warn({ reason: 'InstanceNotTagged', message });
  };
  warn(
    excluded.filter(({ cause }) => cause === 'untagged'),
    'get no traffic',
  );
  warn(
    members.filter(({ instance }) => !cluster.includes(instance.tags)),
    'stay backends, though they have lost the cluster tag',
  );
}
