import type * as api from '@kubernetes/client-node';
import { builtIn } from './built-in.js';
import type { Named } from './named.js';
import type { Namespaced } from './wire.js';

export type ControllerRevision = Namespaced<api.V1ControllerRevision> & Named<'ControllerRevision'>;
export const ControllerRevision = builtIn.namespaced<ControllerRevision>(
  'apps/v1',
  'ControllerRevision',
);

export type DaemonSet = Namespaced<api.V1DaemonSet> & Named<'DaemonSet'>;
export const DaemonSet = builtIn.namespaced<DaemonSet>('apps/v1', 'DaemonSet');

export type Deployment = Namespaced<api.V1Deployment> & Named<'Deployment'>;
export const Deployment = builtIn.namespaced<Deployment>('apps/v1', 'Deployment');

export type ReplicaSet = Namespaced<api.V1ReplicaSet> & Named<'ReplicaSet'>;
export const ReplicaSet = builtIn.namespaced<ReplicaSet>('apps/v1', 'ReplicaSet');

export type StatefulSet = Namespaced<api.V1StatefulSet> & Named<'StatefulSet'>;
export const StatefulSet = builtIn.namespaced<StatefulSet>('apps/v1', 'StatefulSet');

export type CronJob = Namespaced<api.V1CronJob> & Named<'CronJob'>;
export const CronJob = builtIn.namespaced<CronJob>('batch/v1', 'CronJob');

export type Job = Namespaced<api.V1Job> & Named<'Job'>;
export const Job = builtIn.namespaced<Job>('batch/v1', 'Job');

export type HorizontalPodAutoscaler = Namespaced<api.V2HorizontalPodAutoscaler> &
  Named<'HorizontalPodAutoscaler'>;
export const HorizontalPodAutoscaler = builtIn.namespaced<HorizontalPodAutoscaler>(
  'autoscaling/v2',
  'HorizontalPodAutoscaler',
);

export type PodDisruptionBudget = Namespaced<api.V1PodDisruptionBudget> &
  Named<'PodDisruptionBudget'>;
export const PodDisruptionBudget = builtIn.namespaced<PodDisruptionBudget>(
  'policy/v1',
  'PodDisruptionBudget',
);
