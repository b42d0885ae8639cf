import type { ClusterTags } from '../../tags.js';
import { admitsAllFrom, type Group } from './rules.js';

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
  /**
   * Once our own group is admitted, a leaving one would pass for an extra, whose rule is not ours.
   * So that rule goes first, while a temporary one carries the traffic.
   */
  readonly needsBridge: boolean;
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
    groups.some((group) => ofNodes.has(group.id) && admitsAllFrom(group, source));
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
    needsBridge: isOwnSource && leaving.length > 0,
  };
}

/**
 * The group to admit while the groups stay as they are. It is one that the Service asks for or that
 * some Nodes admit already, and never one that someone has merely attached.
 */
export function attachedSource(
  { attached, wanted, own, ofNodes }: GroupIds,
  groups: readonly Group[],
  cluster: ClusterTags,
): string | undefined {
  const admitting = groups.filter(({ id, tags }) => ofNodes.has(id) || cluster.includes(tags));
  const isAdmitted = (source: string): boolean =>
    admitting.some((group) => admitsAllFrom(group, source));
  const asked = [...own, ...wanted].filter((id) => attached.includes(id));
  return asked.find(isAdmitted) ?? asked[0] ?? attached.find(isAdmitted);
}
