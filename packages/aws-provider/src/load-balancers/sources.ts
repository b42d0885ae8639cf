import type { Rule } from './groups/rules.js';
import type { CommonModel } from './model/common.js';
import { ANY_IPV4, ANY_IPV6, isIpv6Range } from './model/source-ranges.js';
import type { Sync } from './sync.js';

interface Situation {
  /** The rules that admit its clients now. Absent for a new load balancer. */
  readonly inForce: readonly Rule[] | undefined;
  readonly dualStack: boolean;
}

/** The ranges and prefix lists to admit, or `undefined` if the Service's are invalid. */
export function clientSources(
  sync: Sync,
  { clients }: CommonModel,
  { inForce, dualStack }: Situation,
): string[] | undefined {
  if (!clients) return undefined;
  const usesLists = inForce?.some(({ source }) => source.startsWith('pl-')) ?? true;
  const isHeldBack =
    clients.prefixLists.length > 0 && sync.holdsBack('security-group-prefix-lists', !usesLists);
  const named = [...clients.ranges, ...(isHeldBack ? [] : clients.prefixLists)];
  if (named.length === 0) return dualStack ? [ANY_IPV4, ANY_IPV6] : [ANY_IPV4];
  const unreachable = named.filter((source) => isIpv6Range(source) && !dualStack);
  if (unreachable.length > 0) {
    const message = `the source ranges ${unreachable.join(', ')} have no effect, as the load balancer takes only IPv4`;
    sync.cannotApply('SourceRangesIgnored', message);
  }
  return named.filter((source) => !unreachable.includes(source));
}
