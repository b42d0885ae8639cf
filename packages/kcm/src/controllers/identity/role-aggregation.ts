import {
  type Controller,
  defineController,
  isEquivalent,
  keyOf,
  reconcile,
} from '@outtree/controller-framework';
import { ClusterRole } from '@outtree/controller-framework/kinds';
import { aggregatedRules, selects } from './aggregated-rules.js';

const NAME = 'clusterrole-aggregation-controller';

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
        await client.because('RulesAggregated').apply(
          ClusterRole,
          // Leaving the field out clears the rules that were aggregated, but none written by hand.
          { metadata: { name, uid, resourceVersion }, rules: rules.length > 0 ? rules : undefined },
          { fieldManager: NAME, force: true },
        );
      });
  },
});
