import type { Controller } from '@outtree/controller-framework';
import { deployment } from './deployment/controller.js';
import { replicaSet, replicationController } from './replicas/controller.js';

export const workloadControllers: readonly Controller[] = [
  deployment,
  replicaSet,
  replicationController,
];
