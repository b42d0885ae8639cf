import type { LoadBalancer } from '@aws-sdk/client-elastic-load-balancing-v2';
import type { Goal } from '../goal.js';
import { type Front, openFront } from '../groups/front.js';
import { purposeOf, rulesOf } from '../groups/node-rules.js';
import { findOwnGroups } from '../groups/own-group.js';
import { loadBalancerName, NETWORK_GROUP_DESCRIPTION, networkGroupName } from '../model/names.js';
import type { AddressType, NetworkModel } from '../model/network.js';
import { clientSources } from '../sources.js';
import type { Subnet } from '../subnets.js';
import type { Sync } from '../sync.js';
import { addressTypeOf, chooseAddressType, chooseExposure } from './exposure.js';

export interface NetworkFront extends Front {
  readonly addressType: AddressType;
  readonly groups: 'own' | 'given' | 'untouched';
  readonly nodesEnforce: boolean;
  /** The sources that the Nodes' rules admit by address now. */
  readonly sourcesInForce: readonly string[];
}

interface Facts {
  readonly existing: LoadBalancer | undefined;
  /** Absent if they are not known. */
  readonly subnets: readonly Subnet[] | undefined;
  readonly lingering: Front['lingering'];
}

/** Chooses the IP families and the security groups, and opens the NLB's own to its clients. */
export async function prepareGroups(
  sync: Sync,
  { model, backendsOnly }: Goal<NetworkModel>,
  facts: Facts,
): Promise<NetworkFront> {
  const { existing, lingering } = facts;
  const attached = existing?.SecurityGroups ?? [];
  const own = await findOwnGroups(sync, model.service, attached);
  const made = own.filter(({ description }) => description === NETWORK_GROUP_DESCRIPTION);
  const found = made.find(({ id }) => attached.includes(id)) ?? made[0];
  const hasOwnGroupAttached = found !== undefined && attached.includes(found.id);

  const addressType = backendsOnly ? addressTypeOf(existing) : wantedType(sync, model, facts);
  const dualStack = addressType === 'dualstack';
  const managedMode = sync.cloud.config.managedNlbGroups;
  const exposure = chooseExposure(model, { existing, dualStack, managedMode, hasOwnGroupAttached });
  const { groups, nodesEnforce } = exposure;
  sync.unapplied.push(...exposure.unapplied);

  const byAddress = rulesOf(
    await sync.read(sync.account.groups),
    loadBalancerName(model.service),
  ).filter((rule) => purposeOf(rule).purpose === 'client' && !rule.source.startsWith('sg-'));
  const inForce = existing && [...byAddress, ...(found?.rules ?? [])];
  const sources = clientSources(sync, model, { inForce, dualStack });
  const front = await openFront(sync, model, {
    own,
    found,
    naming: groups === 'own' ? networkGroupName(model.service, sync.cloud.clusterName) : undefined,
    others: { own: [], given: model.securityGroups ?? [], untouched: attached }[groups],
    mayChange: !backendsOnly && model.securityGroups !== undefined,
    sources: backendsOnly ? undefined : sources,
    lingering,
  });
  const sourcesInForce = [...new Set(byAddress.map(({ source }) => source))];
  return { ...front, sources, addressType, groups, nodesEnforce, sourcesInForce };
}

function wantedType(sync: Sync, model: NetworkModel, { existing, subnets }: Facts): AddressType {
  const actual = addressTypeOf(existing);
  if (!subnets) return actual;
  const isEdited = sync.history.edited.has('families');
  const { addressType, obstacle } = chooseAddressType(model, { existing, subnets, isEdited });
  if (obstacle) sync.cannotApply('IPv6NotEnabled', `the NLB is IPv4 only: ${obstacle}`);
  else if (existing && sync.holdsBack('ip-address-type', addressType !== actual)) return actual;
  return addressType;
}
