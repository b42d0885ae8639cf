import type * as api from '@kubernetes/client-node';
import { builtIn } from './built-in.js';
import type { Named } from './named.js';
import type { ClusterScoped, Namespaced } from './wire.js';

export type Binding = Namespaced<api.V1Binding> & Named<'Binding'>;
export const Binding = builtIn.namespaced<Binding>('v1', 'Binding');

export type ComponentStatus = ClusterScoped<api.V1ComponentStatus> & Named<'ComponentStatus'>;
export const ComponentStatus = builtIn.clusterScoped<ComponentStatus>('v1', 'ComponentStatus');

export type ConfigMap = Namespaced<api.V1ConfigMap> & Named<'ConfigMap'>;
export const ConfigMap = builtIn.namespaced<ConfigMap>('v1', 'ConfigMap');

export type Endpoints = Namespaced<api.V1Endpoints> & Named<'Endpoints'>;
export const Endpoints = builtIn.namespaced<Endpoints>('v1', 'Endpoints', 'endpoints');

export type Event = Namespaced<api.CoreV1Event> & Named<'Event'>;
export const Event = builtIn.namespaced<Event>('v1', 'Event');

export type LimitRange = Namespaced<api.V1LimitRange> & Named<'LimitRange'>;
export const LimitRange = builtIn.namespaced<LimitRange>('v1', 'LimitRange');

export type Namespace = ClusterScoped<api.V1Namespace> & Named<'Namespace'>;
export const Namespace = builtIn.clusterScoped<Namespace>('v1', 'Namespace');

export type Node = ClusterScoped<api.V1Node> & Named<'Node'>;
export const Node = builtIn.clusterScoped<Node>('v1', 'Node');

export type PersistentVolume = ClusterScoped<api.V1PersistentVolume> & Named<'PersistentVolume'>;
export const PersistentVolume = builtIn.clusterScoped<PersistentVolume>('v1', 'PersistentVolume');

export type PersistentVolumeClaim = Namespaced<api.V1PersistentVolumeClaim> &
  Named<'PersistentVolumeClaim'>;
export const PersistentVolumeClaim = builtIn.namespaced<PersistentVolumeClaim>(
  'v1',
  'PersistentVolumeClaim',
);

export type Pod = Namespaced<api.V1Pod> & Named<'Pod'>;
export const Pod = builtIn.namespaced<Pod>('v1', 'Pod');

export type PodTemplate = Namespaced<api.V1PodTemplate> & Named<'PodTemplate'>;
export const PodTemplate = builtIn.namespaced<PodTemplate>('v1', 'PodTemplate');

export type ReplicationController = Namespaced<api.V1ReplicationController> &
  Named<'ReplicationController'>;
export const ReplicationController = builtIn.namespaced<ReplicationController>(
  'v1',
  'ReplicationController',
);

export type ResourceQuota = Namespaced<api.V1ResourceQuota> & Named<'ResourceQuota'>;
export const ResourceQuota = builtIn.namespaced<ResourceQuota>('v1', 'ResourceQuota');

export type Secret = Namespaced<api.V1Secret> & Named<'Secret'>;
export const Secret = builtIn.namespaced<Secret>('v1', 'Secret');

export type Service = Namespaced<api.V1Service> & Named<'Service'>;
export const Service = builtIn.namespaced<Service>('v1', 'Service');

export type ServiceAccount = Namespaced<api.V1ServiceAccount> & Named<'ServiceAccount'>;
export const ServiceAccount = builtIn.namespaced<ServiceAccount>('v1', 'ServiceAccount');
