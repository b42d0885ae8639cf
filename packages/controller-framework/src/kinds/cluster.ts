import type * as api from '@kubernetes/client-node';
import { builtIn } from './built-in.js';
import type { Named } from './named.js';
import type { ClusterScoped, Namespaced } from './wire.js';

export type CustomResourceDefinition = ClusterScoped<api.V1CustomResourceDefinition> &
  Named<'CustomResourceDefinition'>;
export const CustomResourceDefinition = builtIn.clusterScoped<CustomResourceDefinition>(
  'apiextensions.k8s.io/v1',
  'CustomResourceDefinition',
);

export type Lease = Namespaced<api.V1Lease> & Named<'Lease'>;
export const Lease = builtIn.namespaced<Lease>('coordination.k8s.io/v1', 'Lease');

export type FlowSchema = ClusterScoped<api.V1FlowSchema> & Named<'FlowSchema'>;
export const FlowSchema = builtIn.clusterScoped<FlowSchema>(
  'flowcontrol.apiserver.k8s.io/v1',
  'FlowSchema',
);

export type PriorityLevelConfiguration = ClusterScoped<api.V1PriorityLevelConfiguration> &
  Named<'PriorityLevelConfiguration'>;
export const PriorityLevelConfiguration = builtIn.clusterScoped<PriorityLevelConfiguration>(
  'flowcontrol.apiserver.k8s.io/v1',
  'PriorityLevelConfiguration',
);

export type RuntimeClass = ClusterScoped<api.V1RuntimeClass> & Named<'RuntimeClass'>;
export const RuntimeClass = builtIn.clusterScoped<RuntimeClass>('node.k8s.io/v1', 'RuntimeClass');

export type PriorityClass = ClusterScoped<api.V1PriorityClass> & Named<'PriorityClass'>;
export const PriorityClass = builtIn.clusterScoped<PriorityClass>(
  'scheduling.k8s.io/v1',
  'PriorityClass',
);

/** The `Event` of `events.k8s.io`, which is another view of the same objects. */
export type EventsEvent = Namespaced<api.EventsV1Event> & Named<'Event'>;
export const EventsEvent = builtIn.namespaced<EventsEvent>('events.k8s.io/v1', 'Event');
