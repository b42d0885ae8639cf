import type { Controller } from '@outtree/controller-framework';
import { garbageCollector } from './garbage-collector/controller.js';
import { namespaceDeletion } from './namespace/controller.js';
import { resourceQuota } from './quota/controller.js';

export const housekeepingControllers: readonly Controller[] = [
  garbageCollector,
  namespaceDeletion,
  resourceQuota,
];
