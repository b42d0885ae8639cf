import type { X509Certificate } from 'node:crypto';
import { parseCertificates, readCertificates } from '../support/pem.js';
import { lookup, type StringMap } from '../values/maps.js';
import type { ServingValues } from './flags.js';

/** A proxy that has authenticated the caller, and says in headers who that is. */
export interface FrontProxy {
  readonly authorities: readonly X509Certificate[];
  readonly allowedNames: readonly string[];
  readonly usernameHeaders: readonly string[];
  readonly uidHeaders: readonly string[];
  readonly groupHeaders: readonly string[];
  readonly extraPrefixes: readonly string[];
}

/** Whose client certificates count. */
export interface Trust {
  readonly clientAuthorities: readonly X509Certificate[];
  readonly frontProxy: FrontProxy;
}

/** Each half comes from its flags, or else from what the API server has published. */
export function readTrust(flags: ServingValues, published: StringMap): Trust {
  const authoritiesOf = (
    name: 'client-ca-file' | 'requestheader-client-ca-file',
  ): X509Certificate[] =>
    flags[name]
      ? readCertificates(name, flags[name]).certificates
      : parseCertificates(lookup(published, name) ?? '');
  const listOf = (
    suffix: 'allowed-names' | 'extra-headers-prefix' | `${'username' | 'uid' | 'group'}-headers`,
  ): readonly string[] =>
    flags['requestheader-client-ca-file']
      ? flags[`requestheader-${suffix}`]
      : ((JSON.parse(lookup(published, `requestheader-${suffix}`) ?? 'null') as string[] | null) ??
        []);
  const lowerCase = (names: readonly string[]): string[] => names.map((name) => name.toLowerCase());
  return {
    clientAuthorities: authoritiesOf('client-ca-file'),
    frontProxy: {
      authorities: authoritiesOf('requestheader-client-ca-file'),
      allowedNames: listOf('allowed-names'),
      usernameHeaders: lowerCase(listOf('username-headers')),
      uidHeaders: lowerCase(listOf('uid-headers')),
      groupHeaders: lowerCase(listOf('group-headers')),
      extraPrefixes: lowerCase(listOf('extra-headers-prefix')),
    },
  };
}
