import { createHash, createPublicKey, sign } from 'node:crypto';
import type { NamespacedObject } from '@outtree/controller-framework';
import { toBase64Url } from '../base64.js';
import type { SigningKey } from '../private-key.js';

/** A JSON Web Token that never expires. The API server accepts it while both objects exist. */
export function signLegacyToken(
  { key, curve }: SigningKey,
  { metadata: account }: NamespacedObject,
  secretName: string,
): string {
  const publicKey = createPublicKey(key).export({ type: 'spki', format: 'der' });
  const header = {
    alg: curve ? `ES${curve.hashBits}` : 'RS256',
    kid: createHash('sha256').update(publicKey).digest('base64url'),
  };
  const claims = {
    iss: 'kubernetes/serviceaccount',
    'kubernetes.io/serviceaccount/namespace': account.namespace,
    'kubernetes.io/serviceaccount/secret.name': secretName,
    'kubernetes.io/serviceaccount/service-account.name': account.name,
    'kubernetes.io/serviceaccount/service-account.uid': account.uid,
    sub: `system:serviceaccount:${account.namespace}:${account.name}`,
  };
  const signed = [header, claims].map((part) => toBase64Url(JSON.stringify(part))).join('.');
  const signature = sign(`sha${curve?.hashBits ?? 256}`, Buffer.from(signed), {
    key,
    dsaEncoding: 'ieee-p1363',
  });
  return `${signed}.${signature.toString('base64url')}`;
}
