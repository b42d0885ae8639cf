import { compareText, type Kind } from '@outtree/controller-framework';
import type { ResourceRule } from './policy.js';

const MAX_KINDS_IN_RULE = 10;

export function versionOf({ apiVersion }: Kind): string {
  return apiVersion.slice(apiVersion.indexOf('/') + 1);
}

/** The kinds that a policy is checked against. Wildcards and subresources name none. */
export function matchedKinds(rules: readonly ResourceRule[], served: readonly Kind[]): Kind[] {
  const matched = new Set<Kind>();
  for (const rule of rules) {
    const kinds = kindsIn(rule, served);
    for (const kind of kinds.slice(0, MAX_KINDS_IN_RULE)) matched.add(kind);
    if (kinds.length >= MAX_KINDS_IN_RULE) break;
  }
  return sortedBy([...matched], (kind) => [kind.group, versionOf(kind), kind.kind]);
}

function kindsIn(
  { apiGroups = [], apiVersions = [], resources = [] }: ResourceRule,
  served: readonly Kind[],
): Kind[] {
  if ([...apiGroups, ...apiVersions].some((name) => name.includes('*'))) return [];
  const names = new Set(resources.map((name) => name.toLowerCase()));
  const kinds = served.filter(
    (kind) =>
      // As on kubectl's command line, the empty group finds a resource in any group.
      (apiGroups.includes(kind.group) || apiGroups.includes('')) &&
      apiVersions.includes(versionOf(kind)) &&
      (names.has(kind.plural) || names.has(kind.kind.toLowerCase())),
  );
  const groupInRule = ({ group }: Kind): string => (apiGroups.includes(group) ? group : '');
  return sortedBy(kinds, (kind) => [groupInRule(kind), versionOf(kind), kind.plural]);
}

function sortedBy(kinds: readonly Kind[], keysOf: (kind: Kind) => string[]): Kind[] {
  return kinds.toSorted((a, b) => compareText(keysOf(a).join(' '), keysOf(b).join(' ')));
}
