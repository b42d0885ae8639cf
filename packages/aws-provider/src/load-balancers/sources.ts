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
  const { ranges, prefixLists } = clients;
  const admits = (test: (source: string) => boolean): boolean =>
    inForce?.some(({ source }) => test(source)) ?? false;
  // Holding the lists back must never open to everyone what is closed now.
  const isAsUpstreamLeftIt =
    inForce !== undefined &&
    !admits((source) => source.startsWith('pl-')) &&
    (ranges.length > 0 || admits((source) => source === ANY_IPV4));
  const isHeldBack =
    prefixLists.length > 0 && sync.holdsBack('security-group-prefix-lists', isAsUpstreamLeftIt);
  const named = [...ranges, ...(isHeldBack ? [] : prefixLists)];
  if (named.length === 0) return dualStack ? [ANY_IPV4, ANY_IPV6] : [ANY_IPV4];
  const unreachable = named.filter((source) => isIpv6Range(source) && !dualStack);
  if (unreachable.length > 0) {
    const message = `the source ranges ${unreachable.join(', ')} have no effect, as the load balancer takes only IPv4`;
    sync.cannotApply('SourceRangesIgnored', message);
  }
  return named.filter((source) => !unreachable.includes(source));
}
