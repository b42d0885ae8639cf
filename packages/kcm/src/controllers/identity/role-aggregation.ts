import {
  compareText,
  type Controller,
  defineController,
  isEquivalent,
  keyOf,
  matchesSelector,
  reconcile,
  stringifyLikeGo,
} from '@outtree/controller-framework';
import { ClusterRole } from '@outtree/controller-framework/kinds';

const NAME = 'clusterrole-aggregation-controller';

type Rule = NonNullable<ClusterRole['rules']>[number];

/** In the order of the selectors and then of the roles' names, so that a swap rewrites nothing. */
function aggregatedRules(aggregate: ClusterRole, roles: readonly ClusterRole[]): Rule[] {
  const rules = (aggregate.aggregationRule?.clusterRoleSelectors ?? [])
    .flatMap((selector) =>
      roles
        .filter(({ metadata }) => matchesSelector(selector, metadata.labels))
        .sort((a, b) => compareText(a.metadata.name, b.metadata.name)),
    )
    .filter(({ metadata }) => metadata.name !== aggregate.metadata.name)
    .flatMap((role) => role.rules ?? []);
  return [...new Map(rules.map((rule) => [stringifyLikeGo(rule), rule])).values()];
}

function selects({ aggregationRule }: ClusterRole, { metadata }: ClusterRole): boolean {
  const selectors = aggregationRule?.clusterRoleSelectors ?? [];
  return selectors.some((selector) => matchesSelector(selector, metadata.labels));
}

export const roleAggregation: Controller = defineController({
  name: NAME,
  aliases: ['clusterrole-aggregation'],
  summary: 'Gives an aggregated ClusterRole the rules of the roles that it selects.',
  serviceAccount: NAME,
  setup({ cache }) {
    const roles = cache.of(ClusterRole);
    const byType = roles.index(({ aggregationRule }) => aggregationRule && 'aggregate');
    return reconcile(roles)
      .named('ClusterRoleAggregator')
      .watches(roles, (role) =>
        byType
          .get('aggregate')
          .filter((aggregate) => selects(aggregate, role))
          .map(keyOf),
      )
      .with(async (role, { client }) => {
        if (!role.aggregationRule) return;
        const rules = aggregatedRules(role, roles.list());
        if (isEquivalent(rules, role.rules)) return;
        const { name, uid, resourceVersion } = role.metadata;
        await client.apply(
          ClusterRole,
          // Leaving the field out clears the rules that were aggregated, but none written by hand.
          { metadata: { name, uid, resourceVersion }, rules: rules.length > 0 ? rules : undefined },
          { fieldManager: NAME, force: true },
        );
      });
  },
});
