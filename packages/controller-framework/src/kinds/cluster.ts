import type * as api from '@kubernetes/client-node';
import { builtIn } from './built-in.js';
import type { ClusterScoped, Namespaced } from './wire.js';

export type CustomResourceDefinition = ClusterScoped<api.V1CustomResourceDefinition>;
export const CustomResourceDefinition = builtIn.clusterScoped<CustomResourceDefinition>(
  'apiextensions.k8s.io/v1',
  'CustomResourceDefinition',
);

export type Lease = Namespaced<api.V1Lease>;
export const Lease = builtIn.namespaced<Lease>('coordination.k8s.io/v1', 'Lease');

export type EndpointSlice = Namespaced<api.V1EndpointSlice>;
export const EndpointSlice = builtIn.namespaced<EndpointSlice>(
  'discovery.k8s.io/v1',
  'EndpointSlice',
);

export type IPAddress = ClusterScoped<api.V1IPAddress>;
export const IPAddress = builtIn.clusterScoped<IPAddress>('networking.k8s.io/v1', 'IPAddress');

export type ServiceCIDR = ClusterScoped<api.V1ServiceCIDR>;
export const ServiceCIDR = builtIn.clusterScoped<ServiceCIDR>(
  'networking.k8s.io/v1',
  'ServiceCIDR',
);

export type CSIDriver = ClusterScoped<api.V1CSIDriver>;
export const CSIDriver = builtIn.clusterScoped<CSIDriver>('storage.k8s.io/v1', 'CSIDriver');

export type CSINode = ClusterScoped<api.V1CSINode>;
export const CSINode = builtIn.clusterScoped<CSINode>('storage.k8s.io/v1', 'CSINode');

export type StorageClass = ClusterScoped<api.V1StorageClass>;
export const StorageClass = builtIn.clusterScoped<StorageClass>(
  'storage.k8s.io/v1',
  'StorageClass',
);

export type VolumeAttachment = ClusterScoped<api.V1VolumeAttachment>;
export const VolumeAttachment = builtIn.clusterScoped<VolumeAttachment>(
  'storage.k8s.io/v1',
  'VolumeAttachment',
);

export type VolumeAttributesClass = ClusterScoped<api.V1VolumeAttributesClass>;
export const VolumeAttributesClass = builtIn.clusterScoped<VolumeAttributesClass>(
  'storage.k8s.io/v1',
  'VolumeAttributesClass',
);

export type ClusterRole = ClusterScoped<api.V1ClusterRole>;
export const ClusterRole = builtIn.clusterScoped<ClusterRole>(
  'rbac.authorization.k8s.io/v1',
  'ClusterRole',
);

export type ClusterRoleBinding = ClusterScoped<api.V1ClusterRoleBinding>;
export const ClusterRoleBinding = builtIn.clusterScoped<ClusterRoleBinding>(
  'rbac.authorization.k8s.io/v1',
  'ClusterRoleBinding',
);

export type CertificateSigningRequest = ClusterScoped<api.V1CertificateSigningRequest>;
export const CertificateSigningRequest = builtIn.clusterScoped<CertificateSigningRequest>(
  'certificates.k8s.io/v1',
  'CertificateSigningRequest',
);

export type TokenReview = ClusterScoped<api.V1TokenReview>;
export const TokenReview = builtIn.clusterScoped<TokenReview>(
  'authentication.k8s.io/v1',
  'TokenReview',
);

export type SubjectAccessReview = ClusterScoped<api.V1SubjectAccessReview>;
export const SubjectAccessReview = builtIn.clusterScoped<SubjectAccessReview>(
  'authorization.k8s.io/v1',
  'SubjectAccessReview',
);
