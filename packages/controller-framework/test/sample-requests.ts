import { X509Certificate } from 'node:crypto';
import { Settings } from '../src/flags/settings.js';
import { servingFlags, type ServingValues } from '../src/serving/flags.js';
import type { Visit } from '../src/serving/listener.js';
import type { Issued } from './certificates.js';

export function servingValues(...args: string[]): ServingValues {
  const flags = servingFlags(0);
  return new Settings(args, flags).of(flags);
}

/** A GET from a caller that showed this chain, leaf first. `authorized` is OpenSSL's verdict on it. */
export function requestWith(
  chain: readonly Issued[],
  headers: Record<string, string[]> = {},
  authorized = true,
): Visit {
  const peer = chain.reduceRight<object | undefined>(
    (issuerCertificate, { cert }) => ({
      ...new X509Certificate(cert).toLegacyObject(),
      issuerCertificate,
    }),
    undefined,
  );
  return { method: 'GET', url: '/', body: '', headers, peer: peer ?? {}, authorized };
}
