import { flag, readCertificates, type Setup, UsageError } from '@outtree/controller-framework';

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
  const { pem } = readCertificates('root-ca-file', path);
  // Everyone in the cluster can read what is published.
  if (pem.includes('PRIVATE KEY-----'))
    throw new UsageError(`--root-ca-file: ${path} holds a private key; give it only certificates`);
  return pem;
}
