import { daemonSetScenarios } from '../fixtures/daemon-sets.js';
import { deploymentScenarios } from '../fixtures/deployments.js';
import { replicaSetScenarios } from '../fixtures/replica-sets.js';
import { statefulSetScenarios } from '../fixtures/stateful-sets.js';
import { storyScenarios } from '../fixtures/stories.js';
import { breakImages, WORKLOAD_CONTROLLERS } from '../fixtures/workloads.js';
import { randomScenario } from '../random/scenario.js';
import type { Suite } from '../suite.js';

const CI_SEEDS = [1, 2, 3, 4];

export const suite: Suite = {
  manager: 'kcm',
  controllers: WORKLOAD_CONTROLLERS,
  nodes: 3,
  flags: breakImages,
  scenarios: [
    ...deploymentScenarios,
    ...replicaSetScenarios,
    ...statefulSetScenarios,
    ...daemonSetScenarios,
    ...storyScenarios,
    ...CI_SEEDS.map(randomScenario),
  ],
};
