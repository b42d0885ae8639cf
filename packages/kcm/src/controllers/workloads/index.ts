import type { Controller } from '@outtree/controller-framework';
import { horizontalPodAutoscaler } from './autoscaler/controller.js';
import { daemonSet } from './daemonset/controller.js';
import { deployment } from './deployment/controller.js';
import { replicaSet, replicationController } from './replicas/controller.js';
import { statefulSet } from './statefulset/controller.js';

export const workloadControllers: readonly Controller[] = [
  daemonSet,
  deployment,
  horizontalPodAutoscaler,
  replicaSet,
  replicationController,
  statefulSet,
];
