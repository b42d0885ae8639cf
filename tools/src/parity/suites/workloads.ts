import { deploymentScenarios } from '../fixtures/deployments.js';
import { breakImages } from '../fixtures/workloads.js';
import type { Suite } from '../suite.js';

export const suite: Suite = {
  manager: 'kcm',
  controllers: ['deployment', 'replicaset', 'replicationcontroller'],
  nodes: 3,
  flags: breakImages,
  scenarios: [...deploymentScenarios],
};
