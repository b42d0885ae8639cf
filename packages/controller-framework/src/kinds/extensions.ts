import type * as api from '@kubernetes/client-node';
import { builtIn } from './built-in.js';
import type { Named } from './named.js';
import type { ClusterScoped } from './wire.js';

export type MutatingWebhookConfiguration = ClusterScoped<api.V1MutatingWebhookConfiguration> &
  Named<'MutatingWebhookConfiguration'>;
export const MutatingWebhookConfiguration = builtIn.clusterScoped<MutatingWebhookConfiguration>(
  'admissionregistration.k8s.io/v1',
  'MutatingWebhookConfiguration',
);

export type ValidatingAdmissionPolicy = ClusterScoped<api.V1ValidatingAdmissionPolicy> &
  Named<'ValidatingAdmissionPolicy'>;
export const ValidatingAdmissionPolicy = builtIn.clusterScoped<ValidatingAdmissionPolicy>(
  'admissionregistration.k8s.io/v1',
  'ValidatingAdmissionPolicy',
);

export type ValidatingAdmissionPolicyBinding =
  ClusterScoped<api.V1ValidatingAdmissionPolicyBinding> & Named<'ValidatingAdmissionPolicyBinding'>;
export const ValidatingAdmissionPolicyBinding =
  builtIn.clusterScoped<ValidatingAdmissionPolicyBinding>(
    'admissionregistration.k8s.io/v1',
    'ValidatingAdmissionPolicyBinding',
  );

export type ValidatingWebhookConfiguration = ClusterScoped<api.V1ValidatingWebhookConfiguration> &
  Named<'ValidatingWebhookConfiguration'>;
export const ValidatingWebhookConfiguration = builtIn.clusterScoped<ValidatingWebhookConfiguration>(
  'admissionregistration.k8s.io/v1',
  'ValidatingWebhookConfiguration',
);

export type APIService = ClusterScoped<api.V1APIService> & Named<'APIService'>;
export const APIService = builtIn.clusterScoped<APIService>(
  'apiregistration.k8s.io/v1',
  'APIService',
);
