import { autoscalerScenarios, serveMetrics } from '../fixtures/autoscalers.js';
import { budgetScenarios } from '../fixtures/budgets.js';
import { definePools } from '../fixtures/pools.js';
import { breakImages, WORKLOAD_CONTROLLERS } from '../fixtures/workloads.js';
import type { Suite } from '../suite.js';

export const suite: Suite = {
  manager: 'kcm',
  controllers: [...WORKLOAD_CONTROLLERS, 'disruption', 'horizontalpodautoscaling'],
  nodes: 2,
  async flags(stage) {
    await Promise.all([definePools(stage), serveMetrics(stage)]);
    return [
      ...breakImages(stage),
      '--horizontal-pod-autoscaler-sync-period=1s',
      '--horizontal-pod-autoscaler-downscale-stabilization=2s',
    ];
  },
  scenarios: [...budgetScenarios, ...autoscalerScenarios],
};
