// Pure: when a change to the node rules or a Service's groups can touch what others rely on.

import type { ClusterTags } from '../../tags.js';
import { type NodeAccess, purposeOf } from './node-rules.js';
import { isDeletable } from './ownership.js';
import { type Group, isAllTraffic, type Rule, type RuleChange, ruleText } from './rules.js';

interface Doubts {
  /** Another NLB's health checks may need a rule. */
  readonly withProbes: boolean;
  /** The groups that are not the Service's own, and so may be on instances too. */
  readonly borrowed: readonly string[];
}

/** What must be looked up before these changes, or nothing if they revoke nothing. */
export function doubtsAbout(
  changes: readonly RuleChange[],
  { sources }: NodeAccess,
  ownGroupIds: readonly string[],
): Doubts | undefined {
  const revoked = changes.flatMap(({ revoke }) => revoke);
  if (revoked.length === 0) return undefined;
  const borrowed = revoked
    .filter((rule) => isAllTraffic(rule) && sources.includes(rule.source))
    .map(({ source }) => source)
    .filter((id) => !ownGroupIds.includes(id));
  return {
    withProbes: revoked.some((rule) => purposeOf(rule).purpose === 'health'),
    borrowed: [...new Set(borrowed)],
  };
}

/** Whether the changes only admit the Service's own groups, and so need not wait their turn. */
export function isPrivateAddition(
  changes: readonly RuleChange[],
  { wanted }: NodeAccess,
  ownGroupIds: readonly string[],
): boolean {
  return (
    wanted.every(({ source }) => ownGroupIds.includes(source)) &&
    changes.every(({ revoke }) => revoke.length === 0)
  );
}

/** The Service's own groups that may go, unless another load balancer turns out to use them. */
export function unusedGroups(
  own: readonly Group[],
  keep: readonly (string | undefined)[],
  cluster: ClusterTags,
): Group[] {
  return own.filter((group) => !keep.includes(group.id) && isDeletable(group, cluster));
}

/** Whether a rule for all traffic that should have a description is there without one. */
export function lacksDescription(
  wanted: readonly Rule[],
  groups: readonly Group[],
  nodeGroupIds: ReadonlySet<string>,
): boolean {
  const described = wanted.filter((rule) => isAllTraffic(rule) && rule.description).map(ruleText);
  return groups.some(
    ({ id, rules }) =>
      nodeGroupIds.has(id) &&
      rules.some((rule) => !rule.description && described.includes(ruleText(rule))),
  );
}

export function isSameGroups(a: readonly string[], b: readonly string[]): boolean {
  return a.length === b.length && a.every((id) => b.includes(id));
}
