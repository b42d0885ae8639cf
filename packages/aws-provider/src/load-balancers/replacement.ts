// Pure: what only a new load balancer can change, and the copy with which that is rehearsed.

import type { CloudWarning } from '@outtree/cloud-provider-api';
import type { Existing } from './existing.js';
import { PREFIX } from './model/annotations.js';
import type { Model } from './model/model.js';
import { targetGroupName, trialName } from './model/names.js';
import { DELETION_PROTECTION } from './model/network-attributes.js';
import { hasAddresses, REPLACEMENT_REMEDY } from './network/addressing.js';

interface Mismatch extends CloudWarning {
  /** The message without its remedy. */
  readonly fact: string;
}

/** The differences that only a new load balancer can resolve. */
export function fixedMismatches(model: Model, existing: Existing): Mismatch[] {
  const actual = existing.classic ?? existing.network;
  if (!actual) return [];
  const mismatch = (reason: string, fact: string, suffix: string): Mismatch => ({
    reason,
    fact,
    message: `${fact}, because AWS cannot change that; restore ${PREFIX}${suffix}, or ${REPLACEMENT_REMEDY}`,
  });
  if (!existing[model.kind]) {
    const kind = existing.classic ? 'a classic ELB' : 'an NLB';
    return [mismatch('TypeNotChanged', `the load balancer is still ${kind}`, 'type')];
  }
  const mismatches: Mismatch[] = [];
  if ((actual.Scheme === 'internal') !== model.internal) {
    const fact = `the load balancer is still ${model.internal ? 'public' : 'internal'}`;
    mismatches.push(mismatch('SchemeNotChanged', fact, `internal or ${PREFIX}scheme`));
  }
  if (model.kind === 'network' && existing.network && !hasAddresses(model, existing.network)) {
    const suffix = model.elasticIps.length > 0 ? 'eip-allocations' : 'private-ipv4-addresses';
    mismatches.push(mismatch('AddressesNotChanged', 'the NLB keeps its addresses', suffix));
  }
  return mismatches;
}

/** It takes no fixed address, which AWS would still hold when the successor needs it. */
export function trialOf(model: Model, clusterId: string): Model {
  const name = trialName(model.service);
  if (model.kind === 'classic') return { ...model, name };
  // Named as for the highest ports, which is a proof of whose they are even without their tags.
  const listeners = model.listeners.map(({ targetGroup, ...listener }, index) => {
    const named = targetGroupName(model.service, clusterId, 65535 - index, targetGroup);
    return { ...listener, targetGroup: { ...targetGroup, name: named } };
  });
  const moreAttributes = new Map(model.moreAttributes);
  moreAttributes.delete(DELETION_PROTECTION);
  return { ...model, name, listeners, moreAttributes, elasticIps: [], privateIps: [] };
}
