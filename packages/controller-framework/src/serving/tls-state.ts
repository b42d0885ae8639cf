import { constants } from 'node:crypto';
import { createSecureContext, type SecureContextOptions } from 'node:tls';
import type { StringMap } from '../values/maps.js';
import { pairFromFiles, type PairSource, suitability } from './certificates.js';
import type { ServingValues } from './flags.js';
import { readTrust, type Trust } from './trust.js';

/** All that is read from certificate files at one moment. */
interface TlsState {
  readonly trust: Trust;
  readonly options: SecureContextOptions;
  /** Those for a caller that names a host, if they are not the default ones. */
  optionsFor(host: string): SecureContextOptions | undefined;
}

export function tlsFiles(flags: ServingValues, pair: PairSource): string[] {
  const named = flags['tls-sni-cert-key'].flatMap(({ certFile, keyFile }) => [certFile, keyFile]);
  return [
    ...pair.files,
    ...named,
    flags['client-ca-file'],
    flags['requestheader-client-ca-file'],
  ].filter(Boolean);
}

export function readTlsState(
  flags: ServingValues,
  pair: PairSource,
  published: StringMap,
): TlsState {
  const trust = readTrust(flags, published);
  const suites = flags['tls-cipher-suites'];
  const common = {
    ca: [...trust.clientAuthorities, ...trust.frontProxy.authorities].map(String),
    // As in Go, an authority need not be a root.
    allowPartialTrustChain: true,
    minVersion:
      flags['tls-min-version'] === 'VersionTLS13' || suites?.length === 0 ? 'TLSv1.3' : 'TLSv1.2',
    ciphers: suites?.length ? suites.join(':') : undefined,
    ecdhCurve: flags['tls-curve-preferences'],
    // A resumed session would carry a client certificate past a change of authorities.
    secureOptions: constants.SSL_OP_NO_TICKET,
  } as const;
  const named = flags['tls-sni-cert-key'].map(({ certFile, keyFile, hosts }) => {
    const own = pairFromFiles('tls-sni-cert-key', certFile, keyFile).read();
    return { hosts, own, options: usable({ ...common, ...own }) };
  });
  return {
    trust,
    options: usable({ ...common, ...pair.read() }),
    optionsFor: (host) =>
      named
        .map(({ hosts, own, options }) => ({
          options,
          score: suitability(host.toLowerCase(), hosts, own),
        }))
        .filter(({ score }) => score > 0)
        .sort((a, b) => b.score - a.score)[0]?.options,
  };
}

/** The listener's thread would end on options that OpenSSL refuses. */
function usable(options: SecureContextOptions): SecureContextOptions {
  createSecureContext(options);
  return options;
}
