import { cronJobScenarios, DUE_MONTH, jobScenarios } from '../fixtures/jobs.js';
import type { Suite } from '../suite.js';

export const suite: Suite = {
  manager: 'kcm',
  controllers: ['cronjob', 'job', 'ttl-after-finished'],
  nodes: 2,
  dependsOn: DUE_MONTH,
  scenarios: [...jobScenarios, ...cronJobScenarios],
};
