import type { LoadBalancerDescription } from '@aws-sdk/client-elastic-load-balancing';
import type { LoadBalancer } from '@aws-sdk/client-elastic-load-balancing-v2';
import type { CloudWarning } from '@outtree/cloud-provider-api';
import { PREFIX } from './model/annotations.js';
import type { Model } from './model/model.js';
import { hasAddresses, REPLACEMENT_REMEDY } from './network/addressing.js';

export interface Existing {
  readonly classic?: LoadBalancerDescription;
  readonly network?: LoadBalancer;
}

/** The differences that only a new load balancer can resolve. */
export function fixedMismatches(model: Model, existing: Existing): CloudWarning[] {
  const actual = existing.classic ?? existing.network;
  if (!actual) return [];
  const mismatch = (reason: string, fact: string, suffix: string): CloudWarning => ({
    reason,
    message: `${fact}, because AWS cannot change that; restore ${PREFIX}${suffix}, or ${REPLACEMENT_REMEDY}`,
  });
  if (!existing[model.kind]) {
    const kind = existing.classic ? 'a classic ELB' : 'an NLB';
    return [mismatch('TypeNotChanged', `the load balancer is still ${kind}`, 'type')];
  }
  const mismatches: CloudWarning[] = [];
  if ((actual.Scheme === 'internal') !== model.internal) {
    const fact = `the load balancer is still ${model.internal ? 'public' : 'internal'}`;
    mismatches.push(mismatch('SchemeNotChanged', fact, 'internal'));
  }
  if (model.kind === 'network' && existing.network && !hasAddresses(model, existing.network)) {
    const suffix = model.elasticIps.length > 0 ? 'eip-allocations' : 'private-ipv4-addresses';
    mismatches.push(mismatch('AddressesNotChanged', 'the NLB keeps its addresses', suffix));
  }
  return mismatches;
}
