// An API server serves these only if its feature gates and --runtime-config say so.
import type * as api from '@kubernetes/client-node';
import { builtIn } from './built-in.js';
import type { Named } from './named.js';
import type { ClusterScoped, Namespaced } from './wire.js';

export type ClusterTrustBundle = ClusterScoped<api.V1beta1ClusterTrustBundle> &
  Named<'ClusterTrustBundle'>;
export const ClusterTrustBundle = builtIn.clusterScoped<ClusterTrustBundle>(
  'certificates.k8s.io/v1beta1',
  'ClusterTrustBundle',
);

export type DeviceTaintRule = ClusterScoped<api.V1alpha3DeviceTaintRule> & Named<'DeviceTaintRule'>;
export const DeviceTaintRule = builtIn.clusterScoped<DeviceTaintRule>(
  'resource.k8s.io/v1alpha3',
  'DeviceTaintRule',
);

export type PodCertificateRequest = Namespaced<api.V1alpha1PodCertificateRequest> &
  Named<'PodCertificateRequest'>;
export const PodCertificateRequest = builtIn.namespaced<PodCertificateRequest>(
  'certificates.k8s.io/v1alpha1',
  'PodCertificateRequest',
);

export type StorageVersion = ClusterScoped<api.V1alpha1StorageVersion> & Named<'StorageVersion'>;
export const StorageVersion = builtIn.clusterScoped<StorageVersion>(
  'internal.apiserver.k8s.io/v1alpha1',
  'StorageVersion',
);

export type StorageVersionMigration = ClusterScoped<api.V1alpha1StorageVersionMigration> &
  Named<'StorageVersionMigration'>;
export const StorageVersionMigration = builtIn.clusterScoped<StorageVersionMigration>(
  'storagemigration.k8s.io/v1alpha1',
  'StorageVersionMigration',
);
