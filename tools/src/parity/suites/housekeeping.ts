import { ownershipScenarios } from '../fixtures/ownership.js';
import { quotaScenarios } from '../fixtures/quotas.js';
import type { Suite } from '../suite.js';

export const suite: Suite = {
  manager: 'kcm',
  controllers: ['garbagecollector', 'namespace', 'resourcequota'],
  nodes: 1,
  // Upstream finds a new kind only after 30 s, so those scenarios start first.
  scenarios: [...ownershipScenarios, ...quotaScenarios].sort(
    (a, b) => Number(/kind/.test(b.name)) - Number(/kind/.test(a.name)),
  ),
};
