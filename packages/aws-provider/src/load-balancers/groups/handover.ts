import type { ClusterTags } from '../../tags.js';
import { allTrafficFrom, type Group, without } from './rules.js';

export interface GroupIds {
  readonly attached: readonly string[];
  /** In order of preference as the source of the node rule. */
  readonly wanted: readonly string[];
  readonly own: readonly string[];
  readonly ofNodes: ReadonlySet<string>;
}

/** How a load balancer gets from the groups that it has to those that it should have. */
export interface Handover {
  /** The group that the Nodes admit in the end. */
  readonly source: string;
  /** The groups whose node rule goes. */
  readonly leaving: readonly string[];
  /** Attached while the node rules change. */
  readonly meanwhile: readonly string[];
  readonly revokeFirst: boolean;
}

export const MAX_GROUPS = 5;

/**
 * A group that is leaving stays attached until its node rule is gone, so that an interrupted change
 * can find it.
 */
export function planHandover(
  { attached, wanted, own, ofNodes }: GroupIds,
  groups: readonly Group[],
  cluster: ClusterTags,
): Handover {
  const isAdmitted = (source: string): boolean =>
    groups.some(
      ({ id, rules }) => ofNodes.has(id) && without([allTrafficFrom(source)], rules).length === 0,
    );
  const isTagged = (id: string): boolean =>
    own.includes(id) || groups.some((group) => group.id === id && cluster.includes(group.tags));
  // Releases of upstream differ in whether they prefer a tagged group to the first.
  const options = [wanted.find(isTagged), wanted[0]].filter((id) => id !== undefined);
  const source = options.find(isAdmitted) ?? options[0] ?? '';

  // Beside a working group of our own, a leaving group was an extra, and its rules are not ours.
  const isOwnSource = own.includes(source);
  const leaving =
    isOwnSource && isAdmitted(source) ? [] : attached.filter((id) => !wanted.includes(id));
  const both = [...wanted, ...leaving.filter(isAdmitted)];
  return {
    source,
    leaving,
    meanwhile: both.length <= MAX_GROUPS ? both : wanted,
    revokeFirst: isOwnSource && leaving.length > 0,
  };
}
