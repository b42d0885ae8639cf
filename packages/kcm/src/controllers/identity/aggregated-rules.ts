import { compareText, matchesSelector } from '@outtree/controller-framework';
import { stringifyLikeGo } from '@outtree/controller-framework/component';
import type { ClusterRole } from '@outtree/controller-framework/kinds';

type Rule = NonNullable<ClusterRole['rules']>[number];

/** In the order of the selectors and then of the roles' names, so that a swap rewrites nothing. */
export function aggregatedRules(aggregate: ClusterRole, roles: readonly ClusterRole[]): Rule[] {
  const unselected = new Set(
    roles
      .filter(({ metadata }) => metadata.name !== aggregate.metadata.name)
      .sort((a, b) => compareText(a.metadata.name, b.metadata.name)),
  );
  // A role counts once, however many selectors match it.
  const rules = (aggregate.aggregationRule?.clusterRoleSelectors ?? [])
    .flatMap((selector) =>
      [...unselected].filter(
        (role) => matchesSelector(selector, role.metadata.labels) && unselected.delete(role),
      ),
    )
    .flatMap((role) => role.rules ?? []);
  return [...new Map(rules.map((rule) => [stringifyLikeGo(rule), rule])).values()];
}

export function selects({ aggregationRule }: ClusterRole, { metadata }: ClusterRole): boolean {
  const selectors = aggregationRule?.clusterRoleSelectors ?? [];
  return selectors.some((selector) => matchesSelector(selector, metadata.labels));
}
