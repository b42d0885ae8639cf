import { X509Certificate } from 'node:crypto';
import { isDeleting } from '@outtree/controller-framework';
import type { CertificateSigningRequest } from '@outtree/controller-framework/kinds';
import { fromBase64 } from '../base64.js';
import { NODE_CLIENT_SIGNER } from './policy.js';
import { hasCondition, type Subject } from './request.js';

export const HOUR_MS = 3_600_000;

export function awaitsApproval(request: CertificateSigningRequest): boolean {
  return (
    request.spec.signerName === NODE_CLIENT_SIGNER &&
    !request.status.certificate &&
    !hasCondition(request, 'Approved') &&
    !hasCondition(request, 'Denied')
  );
}

/** The subresources that get a kubelet's request approved, if its requester may create one of them. */
export function entitlingRights({ spec }: CertificateSigningRequest, subject: Subject): string[] {
  const renews = spec.username === subject.commonName?.[0];
  return renews ? ['selfnodeclient', 'nodeclient'] : ['nodeclient'];
}

export function awaitsCertificate(request: CertificateSigningRequest): boolean {
  return (
    !request.status.certificate &&
    hasCondition(request, 'Approved') &&
    !hasCondition(request, 'Denied') &&
    !hasCondition(request, 'Failed')
  );
}

/** A request goes an hour after its answer, a day after it got none, or with its certificate. */
export function isSpent(request: CertificateSigningRequest, now: number): boolean {
  if (isDeleting(request)) return false;
  const { conditions = [], certificate } = request.status;
  // Stryker disable next-line StringLiteral: any text that is no date gives NaN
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
  }
  return undefined;
}
