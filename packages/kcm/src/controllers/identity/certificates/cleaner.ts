import { X509Certificate } from 'node:crypto';
import {
  type Controller,
  defineController,
  isDeleting,
  reconcile,
} from '@outtree/controller-framework';
import { CertificateSigningRequest } from '@outtree/controller-framework/kinds';
import { fromBase64 } from '../base64.js';
import { hasCondition } from './request.js';

const HOUR_MS = 3_600_000;

/** A request goes an hour after its answer, a day after it got none, or with its certificate. */
export function isSpent(request: CertificateSigningRequest, now: number): boolean {
  const { conditions = [], certificate } = request.status;
  const isOlder = (ms: number, time = ''): boolean => Date.parse(time) + ms < now;
  if (conditions.length === 0) return isOlder(24 * HOUR_MS, request.metadata.creationTimestamp);
  const answers = certificate ? ['Approved', 'Denied', 'Failed'] : ['Denied', 'Failed'];
  return (
    conditions.some(
      ({ type, lastUpdateTime }) => answers.includes(type) && isOlder(HOUR_MS, lastUpdateTime),
    ) ||
    (hasCondition(request, 'Approved') && isOlder(0, certificate && expiryOf(certificate)))
  );
}

function expiryOf(certificate: string): string | undefined {
  try {
    return new X509Certificate(fromBase64(certificate)).validTo;
  } catch {
    // Another signer's certificate may be unreadable. The request still goes after its hour.
    return undefined;
  }
}

export const csrCleaner: Controller = defineController({
  name: 'certificatesigningrequest-cleaner-controller',
  aliases: ['csrcleaner'],
  summary: 'Deletes old CertificateSigningRequests, once an hour.',
  serviceAccount: 'certificate-controller',
  setup: ({ cache }) =>
    reconcile(cache.of(CertificateSigningRequest))
      .named('certificate-csrcleaner')
      .when(() => false)
      .resyncEvery(HOUR_MS)
      .with(async (request, { client, clock }) => {
        if (!isDeleting(request) && isSpent(request, clock.now()))
          await client.delete(CertificateSigningRequest, request, { ifUnchanged: true });
      }),
});
