import { type Controller, defineController, reconcile } from '@outtree/controller-framework';
import { CertificateSigningRequest } from '@outtree/controller-framework/kinds';

export const KUBELET_SERVING = 'kubernetes.io/kubelet-serving';

/** No controller manager approves a kubelet's serving certificate, and `kubectl logs` needs one. */
export const servingApprover: Controller = defineController({
  name: 'serving-approver',
  setup: ({ cache }) =>
    reconcile(cache.of(CertificateSigningRequest)).with(async (request, { client }) => {
      if (request.spec.signerName !== KUBELET_SERVING || request.status.conditions) return;
      const status = { conditions: [{ type: 'Approved', status: 'True' }] };
      await client.update(CertificateSigningRequest, { ...request, status }, 'approval');
    }),
});
