import { findCondition, timestamp } from '@outtree/controller-framework';
import type { CertificateSigningRequest } from '@outtree/controller-framework/kinds';

/** The attributes that a certificate takes from its request, by OID, in the order it has them. */
export const SUBJECT_FIELDS = {
  country: '2.5.4.6',
  province: '2.5.4.8',
  locality: '2.5.4.7',
  street: '2.5.4.9',
  postalCode: '2.5.4.17',
  organization: '2.5.4.10',
  unit: '2.5.4.11',
  commonName: '2.5.4.3',
  serialNumber: '2.5.4.5',
} as const;

export type Subject = Readonly<Partial<Record<keyof typeof SUBJECT_FIELDS, readonly string[]>>>;

export interface AltName {
  readonly type: 'dns' | 'email' | 'ip' | 'url';
  readonly value: string;
}

/** All that is taken from a PKCS #10 request, so that what is signed is what was checked. */
export interface Requested {
  readonly subject: Subject;
  readonly altNames: readonly AltName[];
  readonly publicKey: ArrayBuffer;
}

export function hasCondition({ status }: CertificateSigningRequest, type: string): boolean {
  return findCondition(status.conditions, type) !== undefined;
}

export function withVerdict<R extends CertificateSigningRequest>(
  request: R,
  verdict: { readonly type: string; readonly reason: string; readonly message: string },
  now: number,
): R {
  const condition = { ...verdict, status: 'True', lastUpdateTime: timestamp(now) };
  const conditions = [...(request.status.conditions ?? []), condition];
  return { ...request, status: { ...request.status, conditions } };
}
