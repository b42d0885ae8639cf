import { createPrivateKey, X509Certificate } from 'node:crypto';
import type { StringMap } from '../values/maps.js';
import { bundleOf, type Keyring, LIFETIME_MS, type Pair, type Rotation } from './rotation.js';

/** Reads the Secret's data. What is damaged, or is for another host, counts as absent. */
export function readKeyring(data: StringMap | undefined, host: string): Keyring {
  const text = (key: string): string => Buffer.from(data?.[key] ?? '', 'base64').toString();
  const pair = (name: string): Pair | undefined =>
    unlessDamaged(() => {
      const [cert, key] = [new X509Certificate(text(`${name}.crt`)), text(`${name}.key`)];
      return cert.checkHost(host) && cert.checkPrivateKey(createPrivateKey(key))
        ? { cert: cert.toString(), key, expiresAt: Date.parse(cert.validTo) }
        : undefined;
    });
  return {
    previous: unlessDamaged(() => new X509Certificate(text('previous.crt')).toString()),
    served: pair('tls'),
    next: pair('next'),
  };
}

/** The Secret's data after this rotation. */
export async function rotatedData(
  { kept }: Pick<Rotation, 'kept'>,
  host: string,
  now: number,
): Promise<StringMap> {
  const { selfSignedCertificate } = await import('../serving/self-signed.js');
  const issue = async (): Promise<Pair> => ({
    ...(await selfSignedCertificate(now, { host, lifetimeMs: LIFETIME_MS })),
    expiresAt: now + LIFETIME_MS,
  });
  const { previous, served = await issue() } = kept;
  const next = await issue();
  const files = {
    'tls.crt': served.cert,
    'tls.key': served.key,
    'next.crt': next.cert,
    'next.key': next.key,
    ...(previous && { 'previous.crt': previous }),
  };
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [name, base64(text)]));
}

export function caBundleOf(keyring: Keyring): string {
  return base64(bundleOf(keyring));
}

function base64(text: string): string {
  return Buffer.from(text).toString('base64');
}

function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
