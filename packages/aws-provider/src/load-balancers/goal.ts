import type { CloudNode } from '@outtree/cloud-provider-api';
import type { CommonModel } from './model/common.js';
import { ANY_IPV4, isIpv6Range } from './model/source-ranges.js';
import type { Sync } from './sync.js';

export interface Goal<Model> {
  readonly model: Model;
  readonly nodes: readonly CloudNode[];
  /** Leaves out what Nodes have no bearing on and what costs a request of its own to read. */
  readonly backendsOnly: boolean;
}

/**
 * Makes the changes, once all that could refuse the Service has been read and checked. Resolves to
 * the load balancer's host name, which a plan for a new one does not have.
 */
export type Prepared = () => Promise<string | undefined>;

/** The source ranges of a load balancer that has no IPv6 addresses. */
export function ipv4Ranges(sync: Sync, { sourceRanges }: CommonModel, what: string): string[] {
  const ipv6 = sourceRanges.filter(isIpv6Range);
  if (ipv6.length > 0) {
    const message = `the source ranges ${ipv6.join(', ')} have no effect on ${what}, which takes only IPv4`;
    sync.cannotApply('SourceRangesIgnored', message);
  }
  return sourceRanges.length > 0 ? sourceRanges.filter((range) => !isIpv6Range(range)) : [ANY_IPV4];
}
