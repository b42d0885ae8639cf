import 'reflect-metadata';
import { KeyObject, webcrypto } from 'node:crypto';
import {
  BasicConstraintsExtension,
  ExtendedKeyUsageExtension,
  X509CertificateGenerator,
} from '@peculiar/x509';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const HOUR_MS = 3_600_000;

export interface Issued {
  readonly cert: string;
  readonly key: string;
  readonly subject: string;
  readonly signingKey: webcrypto.CryptoKey;
}

/** Without an issuer, it is an authority. */
export async function issue(
  subject: string,
  issuer?: Issued,
  { hoursLeft = 1, usage = '1.3.6.1.5.5.7.3.2', isAuthority = !issuer } = {},
): Promise<Issued> {
  const { publicKey, privateKey } = await webcrypto.subtle.generateKey(ALGORITHM, true, [
    'sign',
    'verify',
  ]);
  const certificate = await X509CertificateGenerator.create({
    subject,
    issuer: issuer?.subject ?? subject,
    publicKey,
    signingKey: issuer?.signingKey ?? privateKey,
    signingAlgorithm: ALGORITHM,
    notBefore: new Date(Date.now() - 9 * HOUR_MS),
    notAfter: new Date(Date.now() + hoursLeft * HOUR_MS),
    extensions: [
      isAuthority
        ? new BasicConstraintsExtension(true, undefined, true)
        : new ExtendedKeyUsageExtension([usage]),
    ],
  });
  const key = KeyObject.from(privateKey).export({ type: 'pkcs8', format: 'pem' }).toString();
  return { cert: `${certificate.toString('pem')}\n`, key, subject, signingKey: privateKey };
}
