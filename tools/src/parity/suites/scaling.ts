import { ClusterRole, ClusterRoleBinding } from '@outtree/controller-framework/kinds';
import { KCM_USER } from '../../managers.js';
import { autoscalerScenarios, serveMetrics } from '../fixtures/autoscalers.js';
import { budgetScenarios } from '../fixtures/budgets.js';
import { definePools } from '../fixtures/pools.js';
import { breakImages, WORKLOAD_CONTROLLERS } from '../fixtures/workloads.js';
import type { Stage, Suite } from '../suite.js';

/** `plan` reads as the manager's own user. The controllers keep to their stock roles. */
async function letPlanRead({ client }: Stage): Promise<void> {
  const metadata = { name: 'plan' };
  await client.create(ClusterRole, {
    metadata,
    rules: [{ apiGroups: ['custom.metrics.k8s.io'], resources: ['*'], verbs: ['get'] }],
  });
  await client.create(ClusterRoleBinding, {
    metadata,
    roleRef: { apiGroup: ClusterRole.group, kind: ClusterRole.kind, ...metadata },
    subjects: [{ kind: 'User', name: KCM_USER }],
  });
}

export const suite: Suite = {
  manager: 'kcm',
  controllers: [...WORKLOAD_CONTROLLERS, 'disruption', 'horizontalpodautoscaling'],
  nodes: 2,
  needsUpstream: 'the cluster that it settles has a metrics server, which etcd does not hold',
  async flags(stage) {
    await Promise.all([definePools(stage), serveMetrics(stage), letPlanRead(stage)]);
    return [
      ...breakImages(stage),
      '--horizontal-pod-autoscaler-sync-period=1s',
      '--horizontal-pod-autoscaler-downscale-stabilization=2s',
    ];
  },
  scenarios: [...budgetScenarios, ...autoscalerScenarios],
};
