import { budgetScenarios } from '../fixtures/conformance/budgets.js';
import { daemonSetScenarios } from '../fixtures/conformance/daemon-sets.js';
import { deploymentScenarios } from '../fixtures/conformance/deployments.js';
import { deviceScenario } from '../fixtures/conformance/devices.js';
import { jobScenarios } from '../fixtures/conformance/jobs.js';
import { lifecycleScenarios } from '../fixtures/conformance/lifecycles.js';
import { namespaceScenario, ownershipScenarios } from '../fixtures/conformance/ownership.js';
import { quotaScenarios } from '../fixtures/conformance/quotas.js';
import { serviceScenarios } from '../fixtures/conformance/services.js';
import { statefulSetScenarios } from '../fixtures/conformance/stateful-sets.js';
import { storageScenarios } from '../fixtures/conformance/storage.js';
import { taintScenario } from '../fixtures/conformance/taints.js';
import { breakImages, WORKLOAD_CONTROLLERS } from '../fixtures/workloads.js';
import type { Suite } from '../suite.js';

/** What the conformance tests check and no other suite does. docs/conformance.md pairs them up. */
export const suite: Suite = {
  manager: 'kcm',
  controllers: [
    ...WORKLOAD_CONTROLLERS,
    'attachdetach',
    'cronjob',
    'disruption',
    'endpoint',
    'endpointslice',
    'endpointslicemirroring',
    'garbagecollector',
    'job',
    'namespace',
    'persistentvolume-binder',
    'pv-protection',
    'pvc-protection',
    'resourceclaim-controller',
    'resourcequota',
    'taint-eviction-controller',
    'volumeattributesclass-protection-controller',
  ],
  nodes: 2,
  flags: breakImages,
  // Those that wait longest start first.
  scenarios: [
    namespaceScenario,
    taintScenario,
    ...jobScenarios,
    ...ownershipScenarios,
    ...deploymentScenarios,
    ...statefulSetScenarios,
    ...daemonSetScenarios,
    ...lifecycleScenarios,
    ...serviceScenarios,
    ...quotaScenarios,
    ...budgetScenarios,
    ...storageScenarios,
    deviceScenario,
  ],
};
