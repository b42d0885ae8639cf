import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';

/** Where Debian, Red Hat, openSUSE, OpenELEC and Alpine keep theirs. */
const BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/pki/tls/cacert.pem',
  '/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
const FOLDERS = '/etc/ssl/certs:/etc/pki/tls/certs';
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** Each certificate by itself: OpenSSL stops reading a bundle at a damaged one, where Go goes on. */
export function certificateBlocks(pem: string): string[] {
  return (pem.match(CERTIFICATE) ?? []).map((block) => block.replace(/[\r\n]\s*/g, '\n'));
}

/**
 * Node's own authorities and the system's, which Go trusts and Node does not read. The framework,
 * which a provider may not import, has the same for the API server.
 */
export function systemRoots(env: NodeJS.ProcessEnv): string[] {
  const files = [
    env.SSL_CERT_FILE || BUNDLES.find(existsSync),
    ...(env.SSL_CERT_DIR || FOLDERS).split(':').flatMap(filesIn),
    env.NODE_EXTRA_CA_CERTS,
  ];
  const blocks = [...rootCertificates, ...files.map(textOf)].flatMap(certificateBlocks);
  // Most come several times, and OpenSSL is slow to parse one.
  return [...new Map(blocks.map((block) => [block.replace(/\s/g, ''), block])).values()];
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** As in Go, a file that cannot be read is passed over. */
function textOf(file = ''): string {
  try {
    return statSync(file).isFile() ? readFileSync(file, 'utf8') : '';
  } catch {
    return '';
  }
}
