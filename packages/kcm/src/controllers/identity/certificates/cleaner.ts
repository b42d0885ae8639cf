import { type Controller, defineController, reconcile } from '@outtree/controller-framework';
import { CertificateSigningRequest } from '@outtree/controller-framework/kinds';
import { HOUR_MS, isSpent } from './stages.js';

export const csrCleaner: Controller = defineController({
  name: 'certificatesigningrequest-cleaner-controller',
  aliases: ['csrcleaner'],
  summary: 'Deletes old CertificateSigningRequests, once an hour.',
  serviceAccount: 'certificate-controller',
  removals: {
    RequestExpired: 'A CertificateSigningRequest that is old, or whose certificate has expired.',
  },
  setup: ({ cache }) =>
    reconcile(cache.of(CertificateSigningRequest))
      .named('certificate-csrcleaner')
      .when(() => false)
      .resyncEvery(HOUR_MS)
      .with(async (request, { client, clock }) => {
        if (isSpent(request, clock.now()))
          await client
            .because('RequestExpired')
            .delete(CertificateSigningRequest, request, { ifUnchanged: true });
      }),
});
