import type { Controller } from '@outtree/controller-framework';
import { garbageCollector } from './garbage-collector/controller.js';
import { namespaceDeletion } from './namespace/controller.js';
import { resourceQuota } from './quota/controller.js';
import { storageVersionCollector } from './storage-version-collector.js';
import { storageVersionMigrator } from './storage-version-migrator.js';

export const housekeepingControllers: readonly Controller[] = [
  garbageCollector,
  namespaceDeletion,
  resourceQuota,
  storageVersionCollector,
  storageVersionMigrator,
];
