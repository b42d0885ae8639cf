import { isIP } from 'node:net';
import { type Flag, flag } from '../../flags/flag.js';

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
  'authentication-kubeconfig': flag.string(
    '',
    "A kubeconfig that may create TokenReviews. Without it, a caller's token counts for nothing.",
  ),
  'authorization-kubeconfig': flag.string(
    '',
    'A kubeconfig that may create SubjectAccessReviews. Without it, only the open paths are served.',
  ),
  'authorization-always-allow-paths': flag.list(
    ['/healthz', '/readyz', '/livez'],
    'The paths that are open to all. One that ends in * is a prefix.',
  ),
};

export type ServingFlags = typeof sharedFlags & Record<'secure-port', Flag<number>>;

export function servingFlags(defaultPort: number): ServingFlags {
  return {
    'secure-port': flag.integer(defaultPort, 'The port to serve HTTPS on, or 0 for none.', {
      min: 0,
      max: 65_535,
    }),
    ...sharedFlags,
  };
}
