import type * as api from '@kubernetes/client-node';
import type { Wire } from './wire.js';

export type Condition = Wire<api.V1Condition>;
export type Container = Wire<api.V1Container>;
export type ContainerPort = Wire<api.V1ContainerPort>;
export type ContainerStatus = Wire<api.V1ContainerStatus>;
export type NodeAddress = Wire<api.V1NodeAddress>;
export type NodeCondition = Wire<api.V1NodeCondition>;
export type NodeSelector = Wire<api.V1NodeSelector>;
export type NodeSelectorTerm = Wire<api.V1NodeSelectorTerm>;
export type ObjectReference = Wire<api.V1ObjectReference>;
export type PodCondition = Wire<api.V1PodCondition>;
export type PodSpec = Wire<api.V1PodSpec>;
export type PodStatus = Wire<api.V1PodStatus>;
export type PodTemplateSpec = Wire<api.V1PodTemplateSpec>;
export type ServicePort = Wire<api.V1ServicePort>;
export type Taint = Wire<api.V1Taint>;
export type Toleration = Wire<api.V1Toleration>;
