import { X509Certificate } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createSecureContext } from 'node:tls';
import { messageOf, UsageError } from '../support/errors.js';
import { readPemFile } from '../support/pem.js';
import type { ServingValues } from './flags.js';

export interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

/** A certificate, and the files to read it from again when they change. */
export interface PairSource {
  readonly files: readonly string[];
  read(): KeyPair;
}

export function pairFromFiles(flagName: string, certFile: string, keyFile: string): PairSource {
  return {
    files: [certFile, keyFile],
    read() {
      const pair = { cert: readPemFile(flagName, certFile), key: readPemFile(flagName, keyFile) };
      try {
        createSecureContext({ cert: pair.cert || '?', key: pair.key || '?' });
      } catch (error) {
        throw new UsageError(
          `--${flagName}: ${certFile} and ${keyFile} are not a PEM certificate and its key: ${messageOf(error)}`,
          { cause: error },
        );
      }
      return pair;
    },
  };
}

/** The certificate for callers that name no other: the one given, or else a self-signed one. */
export async function defaultPair(
  flags: ServingValues,
  component: string,
  now: number,
): Promise<PairSource> {
  const { 'tls-cert-file': certFile, 'tls-private-key-file': keyFile, 'cert-dir': folder } = flags;
  if (certFile && keyFile) return pairFromFiles('tls-cert-file', certFile, keyFile);
  if (certFile || keyFile)
    throw new UsageError('--tls-cert-file and --tls-private-key-file need each other');
  const kept = [join(folder, `${component}.crt`), join(folder, `${component}.key`)] as const;
  if (folder && kept.some(existsSync)) return pairFromFiles('cert-dir', ...kept);

  // A bundle would run the X.509 library before a static import of the polyfill that it needs.
  await import('reflect-metadata');
  const pair = await (await import('./self-signed.js')).selfSignedCertificate(now);
  if (!folder) return { files: [], read: () => pair };
  try {
    mkdirSync(folder, { recursive: true });
    writeFileSync(kept[1], pair.key, { mode: 0o600 });
    writeFileSync(kept[0], pair.cert);
  } catch (error) {
    throw new UsageError(`--cert-dir: ${messageOf(error)}`, { cause: error });
  }
  return pairFromFiles('cert-dir', ...kept);
}

/** How well a certificate suits a host: exact names beat wildcards, and given hosts its own names. */
export function suitability(host: string, hosts: readonly string[], { cert }: KeyPair): number {
  const wildcard = host.replace(/^[^.]+/, '*');
  const matched =
    hosts.length > 0
      ? [host, wildcard].find((name) => hosts.includes(name))
      : new X509Certificate(cert).checkHost(host);
  return matched === undefined ? 0 : (matched.startsWith('*') ? 1 : 3) + Number(hosts.length > 0);
}
