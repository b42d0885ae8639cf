import {
  type Controller,
  defineController,
  isDeleting,
  reconcile,
  requeueAfter,
} from '@outtree/controller-framework';
import { PodCertificateRequest } from '@outtree/controller-framework/kinds';

const LIFE_MS = 15 * 60_000;

export const podCertificateRequestCleaner: Controller = defineController({
  name: 'podcertificaterequest-cleaner-controller',
  summary: 'Deletes each PodCertificateRequest after 15 minutes, answered or not.',
  serviceAccount: 'podcertificaterequestcleaner',
  gates: ['PodCertificateRequest'],
  setup: ({ cache }) =>
    reconcile(cache.metadataOf(PodCertificateRequest))
      .named('podcertificaterequest_cleaner')
      .with(async (request, { client, clock }) => {
        const leftMs = Date.parse(request.metadata.creationTimestamp) + LIFE_MS - clock.now();
        if (leftMs > 0) return requeueAfter(leftMs);
        if (!isDeleting(request)) await client.delete(PodCertificateRequest, request);
        return undefined;
      }),
});
