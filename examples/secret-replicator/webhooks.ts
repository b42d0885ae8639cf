import {
  conversionWebhook,
  mutationWebhook,
  validationWebhook,
} from '@outtree/controller-framework';
import { Replica } from './replica.js';

export const webhooks = [
  conversionWebhook(Replica, {
    v1alpha1: {
      toHub: ({ spec }) => ({
        spec: { secretName: spec.secret, namespaces: spec.to.match(/[^,\s]+/g) ?? [] },
      }),
      fromHub: ({ spec }) => ({ spec: { secret: spec.secretName, to: spec.namespaces.join() } }),
    },
  }),
  mutationWebhook(Replica, ({ spec }) => {
    spec.namespaces = [...new Set(spec.namespaces)].sort();
  }),
  validationWebhook(
    Replica,
    ({ metadata, spec }) =>
      spec.namespaces.includes(metadata.namespace) && 'a Secret cannot be copied onto itself',
  ),
];
