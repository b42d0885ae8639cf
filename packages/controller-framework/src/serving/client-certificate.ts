import { X509Certificate } from 'node:crypto';
import { unescape } from 'node:querystring';
import type { DetailedPeerCertificate } from 'node:tls';
import type { Visit } from './listener.js';
import type { FrontProxy, Trust } from './trust.js';

const MAX_CHAIN_LENGTH = 10;
const AUTHENTICATED = 'system:authenticated';

export interface Caller {
  readonly username?: string;
  readonly uid?: string;
  readonly groups?: readonly string[];
  readonly extra?: Readonly<Record<string, readonly string[]>>;
}

/** Who the client certificate says the caller is, or `refused` if it is not one that counts. */
export function callerByCertificate(
  { peer, authorized, headers }: Visit,
  { clientAuthorities, frontProxy }: Trust,
  now: number,
): Caller | 'refused' | undefined {
  if (!peer?.raw || clientAuthorities.length + frontProxy.authorities.length === 0)
    return undefined;
  // OpenSSL has checked the chain against both sets of authorities, when the connection was made.
  if (!authorized || Date.parse(peer.valid_to ?? '') < now) return 'refused';
  const subject = peer.subject;
  const name = [subject?.CN].flat().at(-1);

  const { authorities, allowedNames } = frontProxy;
  const isProxy =
    descendsFrom(peer, authorities) &&
    (allowedNames.length === 0 || allowedNames.includes(name ?? ''));
  const proxied = isProxy ? callerByHeaders(headers, frontProxy) : undefined;
  if (proxied) return proxied;
  if (!descendsFrom(peer, clientAuthorities) || !name) return 'refused';
  return { username: name, groups: [...[subject?.O ?? []].flat(), AUTHENTICATED] };
}

/** The caller chose the chain, so each link's signature is checked. */
function descendsFrom(
  peer: Partial<DetailedPeerCertificate>,
  authorities: readonly X509Certificate[],
): boolean {
  const signs = (issuer: X509Certificate, subject: X509Certificate): boolean =>
    subject.checkIssued(issuer) && subject.verify(issuer.publicKey);
  let link: Partial<DetailedPeerCertificate> | undefined = peer;
  let previous: X509Certificate | undefined;
  for (
    let depth = 0;
    link?.raw && depth < MAX_CHAIN_LENGTH;
    depth++, link = link.issuerCertificate
  ) {
    const certificate = new X509Certificate(link.raw);
    if (previous && !(certificate.ca && signs(certificate, previous))) return false;
    if (authorities.some((authority) => signs(authority, certificate))) return true;
    previous = certificate;
  }
  return false;
}

function callerByHeaders(headers: Visit['headers'], proxy: FrontProxy): Caller | undefined {
  const valuesOf = (names: readonly string[]): string[] =>
    names.flatMap((name) => headers[name] ?? []).filter(Boolean);
  const [username] = valuesOf(proxy.usernameHeaders);
  const extra = Object.entries(headers).flatMap(([header, values = []]) =>
    proxy.extraPrefixes
      .filter((prefix) => header.startsWith(prefix))
      .map((prefix) => [unescape(header.slice(prefix.length)), values] as const),
  );
  if (!username) return undefined;
  return {
    username,
    uid: valuesOf(proxy.uidHeaders)[0],
    groups: [...valuesOf(proxy.groupHeaders), AUTHENTICATED],
    extra: Object.fromEntries(extra),
  };
}
