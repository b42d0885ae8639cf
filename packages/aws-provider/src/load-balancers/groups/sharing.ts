// Pure: when a change to the node rules or a Service's groups can touch what others rely on.

import type { LoadBalancer } from '@aws-sdk/client-elastic-load-balancing-v2';
import type { ClusterTags } from '../../tags.js';
import { ANY_IPV4 } from '../model/source-ranges.js';
import { type NodeAccess, purposeOf } from './node-rules.js';
import { isDeletable } from './ownership.js';
import {
  type Group,
  isAllTraffic,
  reaches,
  type Rule,
  type RuleChange,
  ruleText,
} from './rules.js';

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

/** Whether another NLB with one of these groups counts on the Nodes to enforce its source ranges. */
export function isSharedWithRanges(
  groupIds: readonly string[],
  loadBalancer: string,
  all: readonly LoadBalancer[],
  groups: readonly Group[],
): boolean {
  const ranged = new Set(
    groups.flatMap(({ rules }) => rules.filter(isRange).map((rule) => purposeOf(rule).owner)),
  );
  return all.some(
    ({ LoadBalancerName: name, SecurityGroups }) =>
      name !== loadBalancer &&
      ranged.has(name) &&
      SecurityGroups?.some((id) => groupIds.includes(id)),
  );
}

/** The rule by which clients get past these rules by address, if the Nodes have one. */
export function bypassOf(
  { nodeGroupIds, wanted }: Pick<NodeAccess, 'nodeGroupIds' | 'wanted'>,
  attached: readonly string[],
  groups: readonly Group[],
): Rule | undefined {
  const clients = wanted.filter(isRange);
  return groups
    .filter(({ id }) => nodeGroupIds.has(id))
    .flatMap(({ rules }) => rules)
    .filter(({ source }) => source === ANY_IPV4 || attached.includes(source))
    .find((rule) => clients.some((client) => reaches(rule, client)));
}

/** Whether it admits an NLB's clients from some addresses, and not from all. */
function isRange(rule: Rule): boolean {
  return purposeOf(rule).purpose === 'client' && !isAllTraffic(rule) && rule.source !== ANY_IPV4;
}
