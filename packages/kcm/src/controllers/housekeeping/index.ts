import type { Controller } from '@outtree/controller-framework';
import { garbageCollector } from './garbage-collector/controller.js';
import { storageVersionMigrator } from './migration/controller.js';
import { namespaceDeletion } from './namespace/controller.js';
import { resourceQuota } from './quota/controller.js';
import { storageVersionCollector } from './storage-version-collector.js';

export const housekeepingControllers: readonly Controller[] = [
  garbageCollector,
  namespaceDeletion,
  resourceQuota,
  storageVersionCollector,
  storageVersionMigrator,
];
