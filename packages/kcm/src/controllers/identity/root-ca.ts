import { X509Certificate } from 'node:crypto';
import { flag, readTextFile, type Setup, UsageError } from '@outtree/controller-framework';

const PEM_CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

export const rootCaFlags = {
  'root-ca-file': flag.string(
    '',
    "The PEM certificates with which pods verify the API server. Without it, the kubeconfig's are used.",
  ),
};

/** The bundle that pods get. It stays as saved, so that a swap rewrites no ConfigMap. */
export function readRootCa({ flags, apiServerCa = '' }: Setup<typeof rootCaFlags>): string {
  const path = flags['root-ca-file'];
  if (!path) return apiServerCa;
  // Go, which most pods read it with, sees no certificate in indented text.
  const bundle = readTextFile('root-ca-file', path).replace(/^[ \t]+/gm, '');
  // Everyone in the cluster can read what is published.
  if (bundle.includes('PRIVATE KEY-----'))
    throw new UsageError(`--root-ca-file: ${path} holds a private key; give it only certificates`);
  const certificates = bundle.match(PEM_CERTIFICATE) ?? [];
  if (certificates.length === 0 || !certificates.every(isCertificate)) {
    throw new UsageError(`--root-ca-file: ${path} is not a bundle of PEM certificates`);
  }
  return bundle;
}

function isCertificate(pem: string): boolean {
  try {
    return Boolean(new X509Certificate(pem));
  } catch {
    return false;
  }
}
