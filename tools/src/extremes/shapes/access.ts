import {
  CertificateSigningRequest,
  ClusterRole,
  Secret,
  ServiceAccount,
} from '@outtree/controller-framework/kinds';
import { base64, newRequest } from '../../parity/fixtures/pki.js';
import { entries, MAX_INT32, names, times } from '../parts.js';
import { MATCHING_PODS, ValidatingAdmissionPolicy } from '../samples.js';
import type { Shape } from '../shape.js';

export const accessShapes: readonly Shape[] = [
  {
    name: 'an aggregated role that selects a large role many times',
    largest: 5000,
    async make({ add, size, namespace }) {
      const labels = { [namespace]: '' };
      await add(ClusterRole, {
        metadata: { labels },
        rules: times(size, (name) => ({ apiGroups: [''], resources: [name], verbs: ['get'] })),
      });
      await add(ClusterRole, {
        aggregationRule: { clusterRoleSelectors: times(size, () => ({ matchLabels: labels })) },
      });
    },
  },
  {
    name: 'a ServiceAccount that lists many Secrets',
    largest: 50_000,
    async make({ add, size }) {
      const { metadata } = await add(ServiceAccount, {
        secrets: times(size, (name) => ({ name })),
      });
      await add(Secret, {
        metadata: { annotations: { 'kubernetes.io/service-account.name': metadata.name } },
        type: 'kubernetes.io/service-account-token',
        data: entries(size),
      });
    },
  },
  {
    name: 'a certificate request with many names',
    largest: 5000,
    async make({ add, size }) {
      const { pem } = await newRequest({
        subject: 'O=system:nodes, CN=system:node:extreme',
        altNames: times(size, (value) => ({ type: 'dns', value })),
      });
      await add(CertificateSigningRequest, {
        spec: {
          request: base64(pem),
          signerName: 'kubernetes.io/kube-apiserver-client-kubelet',
          usages: ['client auth'],
          expirationSeconds: MAX_INT32,
        },
      });
    },
  },
  {
    name: 'an admission policy with many expressions, and long and deep ones',
    largest: 1000,
    make({ add, size }) {
      const expressions = [
        ...times(size, (name) => `object.spec.${name} == 1`),
        `[${names(size)
          .map((name) => `object.${name}`)
          .join()}].size() > 0`,
        `${'['.repeat(size / 50)}object${']'.repeat(size / 50)}.size() > 0`,
      ];
      return add(ValidatingAdmissionPolicy, {
        spec: {
          matchConstraints: MATCHING_PODS,
          validations: expressions.map((expression) => ({ expression })),
        },
      });
    },
  },
];
