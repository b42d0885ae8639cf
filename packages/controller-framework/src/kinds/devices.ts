import type * as api from '@kubernetes/client-node';
import { builtIn } from './built-in.js';
import type { Named } from './named.js';
import type { ClusterScoped, Namespaced } from './wire.js';

export type DeviceClass = ClusterScoped<api.V1DeviceClass> & Named<'DeviceClass'>;
export const DeviceClass = builtIn.clusterScoped<DeviceClass>('resource.k8s.io/v1', 'DeviceClass');

export type ResourceClaim = Namespaced<api.ResourceV1ResourceClaim> & Named<'ResourceClaim'>;
export const ResourceClaim = builtIn.namespaced<ResourceClaim>(
  'resource.k8s.io/v1',
  'ResourceClaim',
);

export type ResourceClaimTemplate = Namespaced<api.V1ResourceClaimTemplate> &
  Named<'ResourceClaimTemplate'>;
export const ResourceClaimTemplate = builtIn.namespaced<ResourceClaimTemplate>(
  'resource.k8s.io/v1',
  'ResourceClaimTemplate',
);

export type ResourceSlice = ClusterScoped<api.V1ResourceSlice> & Named<'ResourceSlice'>;
export const ResourceSlice = builtIn.clusterScoped<ResourceSlice>(
  'resource.k8s.io/v1',
  'ResourceSlice',
);
