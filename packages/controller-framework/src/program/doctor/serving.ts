import { createPrivateKey, X509Certificate } from 'node:crypto';
import { defaultPair, type KeyPair, pairFromFiles } from '../../serving/certificates.js';
import type { ServingValues } from '../../serving/flags.js';
import { UsageError } from '../../support/errors.js';
import { readCertificates } from '../../support/pem.js';
import { failureOf } from './checks.js';
import type { Finding } from './findings.js';
import { checkValidity, longestLived } from './validity.js';

const check = 'serving';

type Read = () => Promise<X509Certificate> | X509Certificate;

/** The certificates of the port. `--cert-dir` is left out, since a start would write to it. */
export function checkServingFiles(flags: ServingValues, now: number): Promise<Finding[]> {
  const files: [flagName: string, read: Read][] = [];
  if (flags['tls-cert-file'] || flags['tls-private-key-file']) {
    const name = 'tls-cert-file';
    files.push([name, async () => leafOf(name, (await defaultPair(flags, '', now)).read())]);
  }
  for (const { certFile, keyFile } of flags['tls-sni-cert-key']) {
    const name = 'tls-sni-cert-key';
    files.push([name, () => leafOf(name, pairFromFiles(name, certFile, keyFile).read())]);
  }
  for (const name of ['client-ca-file', 'requestheader-client-ca-file'] as const) {
    if (flags[name])
      files.push([name, () => longestLived(readCertificates(name, flags[name]).certificates)]);
  }
  return Promise.all(
    files.map(async ([flagName, read]) => {
      const subject = { check, what: `the certificate of --${flagName}`, remedy: 'renew it' };
      try {
        return checkValidity(subject, await read(), now);
      } catch (error) {
        return failureOf(check, error);
      }
    }),
  );
}

/** OpenSSL compares a key only with a certificate of the same algorithm. */
function leafOf(flagName: string, { cert, key }: KeyPair): X509Certificate {
  const leaf = new X509Certificate(cert);
  if (leaf.checkPrivateKey(createPrivateKey(key))) return leaf;
  throw new UsageError(`--${flagName}: the key is not that of the certificate`);
}
