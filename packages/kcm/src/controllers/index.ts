import { compareText, type Controller } from '@outtree/controller-framework';
import { releases } from '../releases.js';
import { batchControllers } from './batch/index.js';
import { cloudOnlyControllers } from './cloud-only.js';
import { deviceControllers } from './devices/index.js';
import { housekeepingControllers } from './housekeeping/index.js';
import { identityControllers } from './identity/index.js';
import { networkControllers } from './network/index.js';
import { nodeControllers } from './nodes/index.js';
import { policyControllers } from './policy/index.js';
import { rights } from './rights.js';
import { workloadControllers } from './workloads/index.js';
import { storageControllers } from './storage/index.js';

export const controllers: readonly Controller[] = [
  ...batchControllers,
  ...cloudOnlyControllers,
  ...deviceControllers,
  ...housekeepingControllers,
  ...identityControllers,
  ...networkControllers,
  ...nodeControllers,
  ...policyControllers,
  ...workloadControllers,
  ...storageControllers,
]
  .map((controller) => ({ ...controller, releases, rights: rights[controller.name] }))
  .sort((a, b) => compareText(a.name, b.name));
