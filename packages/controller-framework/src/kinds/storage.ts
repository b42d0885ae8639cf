import type * as api from '@kubernetes/client-node';
import { builtIn } from './built-in.js';
import type { Named } from './named.js';
import type { ClusterScoped, Namespaced } from './wire.js';

export type CSIDriver = ClusterScoped<api.V1CSIDriver> & Named<'CSIDriver'>;
export const CSIDriver = builtIn.clusterScoped<CSIDriver>('storage.k8s.io/v1', 'CSIDriver');

export type CSINode = ClusterScoped<api.V1CSINode> & Named<'CSINode'>;
export const CSINode = builtIn.clusterScoped<CSINode>('storage.k8s.io/v1', 'CSINode');

export type CSIStorageCapacity = Namespaced<api.V1CSIStorageCapacity> & Named<'CSIStorageCapacity'>;
export const CSIStorageCapacity = builtIn.namespaced<CSIStorageCapacity>(
  'storage.k8s.io/v1',
  'CSIStorageCapacity',
);

export type StorageClass = ClusterScoped<api.V1StorageClass> & Named<'StorageClass'>;
export const StorageClass = builtIn.clusterScoped<StorageClass>(
  'storage.k8s.io/v1',
  'StorageClass',
);

export type VolumeAttachment = ClusterScoped<api.V1VolumeAttachment> & Named<'VolumeAttachment'>;
export const VolumeAttachment = builtIn.clusterScoped<VolumeAttachment>(
  'storage.k8s.io/v1',
  'VolumeAttachment',
);

export type VolumeAttributesClass = ClusterScoped<api.V1VolumeAttributesClass> &
  Named<'VolumeAttributesClass'>;
export const VolumeAttributesClass = builtIn.clusterScoped<VolumeAttributesClass>(
  'storage.k8s.io/v1',
  'VolumeAttributesClass',
);
