import { defineExplainer, type Explainer, type Kind } from '@outtree/controller-framework';
import {
  DaemonSet,
  Job,
  Node,
  Pod,
  PodDisruptionBudget,
  ReplicaSet,
  ReplicationController,
  ResourceQuota,
  Service,
  StatefulSet,
  VolumeAttachment,
} from '@outtree/controller-framework/kinds';
import { APIService } from '../controllers/housekeeping/served-kinds.js';
import { explainBudget, explainDrain, explainEviction } from './eviction.js';
import { explainPod } from './pod.js';
import { explainRefusedPods, type Workload } from './refused-pods.js';
import {
  type ApiService,
  explainApiService,
  explainAttachment,
  explainJob,
  explainNode,
  explainQuota,
  explainService,
} from './statuses.js';

const WORKLOADS: readonly Kind<Workload>[] = [
  DaemonSet,
  Job,
  ReplicaSet,
  ReplicationController,
  StatefulSet,
];

export const explainers: readonly Explainer[] = [
  defineExplainer<ApiService>(APIService, explainApiService),
  defineExplainer(Job, explainJob),
  defineExplainer(Node, explainNode),
  defineExplainer(Node, explainDrain),
  defineExplainer(Pod, explainPod),
  defineExplainer(Pod, explainEviction),
  defineExplainer(PodDisruptionBudget, explainBudget),
  defineExplainer(ResourceQuota, explainQuota),
  defineExplainer(Service, explainService),
  defineExplainer(VolumeAttachment, explainAttachment),
  ...WORKLOADS.map((kind) => defineExplainer(kind, explainRefusedPods)),
];
