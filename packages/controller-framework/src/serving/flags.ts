import { isIP } from 'node:net';
import { type Flag, flag, type ValuesOf } from '../flags/flag.js';
import { cipherSuitesFlag } from './cipher-suites.js';
import { curvesFlag } from './curves.js';

interface NamedPair {
  readonly certFile: string;
  readonly keyFile: string;
  /** Empty to take the certificate's own names. */
  readonly hosts: readonly string[];
}

const sniPairs: Flag<readonly NamedPair[]> = {
  type: 'cert,key[:host,...]',
  help: 'A further certificate, for callers that ask for one of these hosts, or for a name in it. It can be repeated.',
  default: [],
  defaultText: '',
  parse: (texts) =>
    texts.map((text) => {
      const [, certFile, keyFile, hosts] = /^([^,:]+),([^,:]+)(?::(.+))?$/.exec(text.trim()) ?? [];
      if (!certFile || !keyFile)
        throw new SyntaxError(`${JSON.stringify(text)} is not cert,key or cert,key:host`);
      return {
        certFile: certFile.trim(),
        keyFile: keyFile.trim(),
        hosts: hosts?.split(',').map((host) => host.trim().toLowerCase()) ?? [],
      };
    }),
};

const HTTP_1_ONLY = 'Only HTTP/1.1 is served.';

const sharedFlags = {
  'bind-address': flag.custom('ip', '0.0.0.0', 'The address to serve HTTPS on.', (text) => {
    if (text === '' || isIP(text)) return text || '0.0.0.0';
    throw new SyntaxError(`${JSON.stringify(text)} is not an IP address`);
  }),
  'tls-cert-file': flag.string(
    '',
    'The serving certificate, in PEM. Without it, one is self-signed.',
  ),
  'tls-private-key-file': flag.string('', 'The key of --tls-cert-file.'),
  'cert-dir': flag.string('', 'Where the self-signed certificate is kept between runs.'),
  'tls-sni-cert-key': sniPairs,
  'tls-min-version': flag.choice(
    'VersionTLS12',
    ['VersionTLS10', 'VersionTLS11', 'VersionTLS12', 'VersionTLS13'],
    'The oldest TLS that is served. None below 1.2 ever is.',
  ),
  'tls-cipher-suites': cipherSuitesFlag,
  'tls-curve-preferences': curvesFlag,
  'disable-http2-serving': flag.ignored(flag.boolean(false, HTTP_1_ONLY)),
  'http2-max-streams-per-connection': flag.ignored(flag.integer(0, HTTP_1_ONLY)),
  'permit-address-sharing': flag.ignored(flag.boolean(false, 'Node always sets SO_REUSEADDR.')),
  'permit-port-sharing': flag.ignored(flag.boolean(false, 'The port is never shared.')),
  'disabled-metrics': flag.list([], 'Metrics to leave out.'),

  'client-ca-file': flag.string('', 'The authorities whose client certificates name a caller.'),
  'requestheader-client-ca-file': flag.string(
    '',
    'The authorities whose client certificates mark a proxy that may name a caller in headers.',
  ),
  'requestheader-allowed-names': flag.list(
    [],
    'The common names that such a proxy may have. With none, it may have any.',
  ),
  'requestheader-username-headers': flag.list(
    ['x-remote-user'],
    "The headers with the caller's name.",
  ),
  'requestheader-uid-headers': flag.list([], "The headers with the caller's UID."),
  'requestheader-group-headers': flag.list(
    ['x-remote-group'],
    "The headers with the caller's groups.",
  ),
  'requestheader-extra-headers-prefix': flag.list(
    ['x-remote-extra-'],
    'How the headers with further facts about the caller begin.',
  ),
  'authentication-kubeconfig': flag.string(
    '',
    "A kubeconfig that may create TokenReviews. Without it, a caller's token counts for nothing.",
  ),
  'authentication-skip-lookup': flag.boolean(
    false,
    'Do not read the authorities that no flag gives from kube-system/extension-apiserver-authentication.',
  ),
  'authentication-tolerate-lookup-failure': flag.boolean(
    false,
    'Go on without those authorities if reading them is forbidden.',
  ),
  'authentication-token-webhook-cache-ttl': flag.duration(
    '10s',
    'How long the answer to a TokenReview is kept.',
  ),

  'authorization-kubeconfig': flag.string(
    '',
    'A kubeconfig that may create SubjectAccessReviews. Without it, only system:masters gets more than the open paths.',
  ),
  'authorization-always-allow-paths': flag.list(
    ['/healthz', '/readyz', '/livez'],
    'The paths that are open to all. One that ends in * is a prefix.',
  ),
  'authorization-webhook-cache-authorized-ttl': flag.duration(
    '10s',
    'How long an answer that allows is kept.',
  ),
  'authorization-webhook-cache-unauthorized-ttl': flag.duration(
    '10s',
    'How long an answer that refuses is kept.',
  ),
};

export type ServingFlags = typeof sharedFlags & Record<'secure-port', Flag<number>>;
export type ServingValues = ValuesOf<ServingFlags>;

export function servingFlags(defaultPort: number): ServingFlags {
  return {
    'secure-port': flag.integer(defaultPort, 'The port to serve HTTPS on, or 0 for none.', {
      min: 0,
      max: 65_535,
    }),
    ...sharedFlags,
  };
}
