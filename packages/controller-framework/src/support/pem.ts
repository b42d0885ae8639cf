import { X509Certificate } from 'node:crypto';
import { UsageError } from './errors.js';
import { readTextFile } from './text-file.js';

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** Reads a PEM file that a flag names. Neither OpenSSL nor Go sees a block that is indented. */
export function readPemFile(flagName: string, path: string): string {
  return readTextFile(flagName, path).replace(/^[ \t]+/gm, '');
}

/** Each certificate by itself: OpenSSL stops reading a bundle at a damaged one, where Go goes on. */
export function certificateBlocks(pem: string): string[] {
  return (pem.match(CERTIFICATE) ?? []).map((block) => block.replace(/[\r\n]\s*/g, '\n'));
}

export function parseCertificates(pem: string): X509Certificate[] {
  return certificateBlocks(pem).map((block) => new X509Certificate(block));
}

/** Fails with a `UsageError` unless the file has certificates, and all of them parse. */
export function readCertificates(
  flagName: string,
  path: string,
): { readonly pem: string; readonly certificates: X509Certificate[] } {
  const pem = readPemFile(flagName, path);
  const problem = `--${flagName}: ${path} is not a bundle of PEM certificates`;
  let certificates: X509Certificate[];
  try {
    certificates = parseCertificates(pem);
  } catch (cause) {
    throw new UsageError(problem, { cause });
  }
  if (certificates.length === 0) throw new UsageError(problem);
  return { pem, certificates };
}
