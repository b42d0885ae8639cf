import { type Controller, defineController, reconcile } from '@outtree/controller-framework';
import { PodCertificateRequest } from '../../../kinds.js';
import { expiryStep, podRequestExpiry } from '../expiry.js';

export const podCertificateRequestCleaner: Controller = defineController({
  name: 'podcertificaterequest-cleaner-controller',
  summary: 'Deletes each PodCertificateRequest after 15 minutes, answered or not.',
  serviceAccount: 'podcertificaterequestcleaner',
  gates: ['PodCertificateRequest'],
  removals: {
    RequestExpired: 'A PodCertificateRequest that is 15 minutes old.',
  },
  setup: ({ cache }) =>
    reconcile(cache.metadataOf(PodCertificateRequest))
      .named('podcertificaterequest_cleaner')
      .with(async (request, { client, clock }) => {
        const step = expiryStep(request, podRequestExpiry(request), clock.now());
        if (step !== 'delete') return step;
        await client.because('RequestExpired').delete(PodCertificateRequest, request);
        return undefined;
      }),
});
