import type * as api from '@kubernetes/client-node';
import { builtIn } from './built-in.js';
import type { Named } from './named.js';
import type { ClusterScoped, Namespaced } from './wire.js';

export type SelfSubjectReview = ClusterScoped<api.V1SelfSubjectReview> & Named<'SelfSubjectReview'>;
export const SelfSubjectReview = builtIn.clusterScoped<SelfSubjectReview>(
  'authentication.k8s.io/v1',
  'SelfSubjectReview',
);

export type TokenReview = ClusterScoped<api.V1TokenReview> & Named<'TokenReview'>;
export const TokenReview = builtIn.clusterScoped<TokenReview>(
  'authentication.k8s.io/v1',
  'TokenReview',
);

export type LocalSubjectAccessReview = Namespaced<api.V1LocalSubjectAccessReview> &
  Named<'LocalSubjectAccessReview'>;
export const LocalSubjectAccessReview = builtIn.namespaced<LocalSubjectAccessReview>(
  'authorization.k8s.io/v1',
  'LocalSubjectAccessReview',
);

export type SelfSubjectAccessReview = ClusterScoped<api.V1SelfSubjectAccessReview> &
  Named<'SelfSubjectAccessReview'>;
export const SelfSubjectAccessReview = builtIn.clusterScoped<SelfSubjectAccessReview>(
  'authorization.k8s.io/v1',
  'SelfSubjectAccessReview',
);

export type SelfSubjectRulesReview = ClusterScoped<api.V1SelfSubjectRulesReview> &
  Named<'SelfSubjectRulesReview'>;
export const SelfSubjectRulesReview = builtIn.clusterScoped<SelfSubjectRulesReview>(
  'authorization.k8s.io/v1',
  'SelfSubjectRulesReview',
);

export type SubjectAccessReview = ClusterScoped<api.V1SubjectAccessReview> &
  Named<'SubjectAccessReview'>;
export const SubjectAccessReview = builtIn.clusterScoped<SubjectAccessReview>(
  'authorization.k8s.io/v1',
  'SubjectAccessReview',
);

export type CertificateSigningRequest = ClusterScoped<api.V1CertificateSigningRequest> &
  Named<'CertificateSigningRequest'>;
export const CertificateSigningRequest = builtIn.clusterScoped<CertificateSigningRequest>(
  'certificates.k8s.io/v1',
  'CertificateSigningRequest',
);

export type ClusterRole = ClusterScoped<api.V1ClusterRole> & Named<'ClusterRole'>;
export const ClusterRole = builtIn.clusterScoped<ClusterRole>(
  'rbac.authorization.k8s.io/v1',
  'ClusterRole',
);

export type ClusterRoleBinding = ClusterScoped<api.V1ClusterRoleBinding> &
  Named<'ClusterRoleBinding'>;
export const ClusterRoleBinding = builtIn.clusterScoped<ClusterRoleBinding>(
  'rbac.authorization.k8s.io/v1',
  'ClusterRoleBinding',
);

export type Role = Namespaced<api.V1Role> & Named<'Role'>;
export const Role = builtIn.namespaced<Role>('rbac.authorization.k8s.io/v1', 'Role');

export type RoleBinding = Namespaced<api.V1RoleBinding> & Named<'RoleBinding'>;
export const RoleBinding = builtIn.namespaced<RoleBinding>(
  'rbac.authorization.k8s.io/v1',
  'RoleBinding',
);
