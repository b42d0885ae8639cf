import { ServiceAccount } from '../kinds/core.js';
import { type Credentials, type Headers, renewing } from './credentials.js';
import { ignoring, isAlreadyExists, isNotFound } from './errors.js';
import { collectionPath, objectPath } from './paths.js';
import type { Requester } from './requester.js';

const NAMESPACE = 'kube-system';
const TOKEN_LIFETIME_SECONDS = 3600;
const RENEW_AT_FRACTION = 0.8;

interface TokenRequest {
  readonly spec: { readonly expirationSeconds: number };
  readonly status: { readonly token: string };
}

/** The identity of a ServiceAccount in kube-system, which `root` creates if it is missing. */
export function serviceAccountCredentials(
  root: Requester,
  name: string,
  signal: AbortSignal,
): Credentials {
  const { server, instruments } = root.connection;
  const account = { namespace: NAMESPACE, name };

  const requestToken = async (): Promise<TokenRequest> =>
    (await root.json({
      method: 'POST',
      path: objectPath(ServiceAccount, account, 'token'),
      body: { spec: { expirationSeconds: TOKEN_LIFETIME_SECONDS } },
      signal,
    })) as TokenRequest;

  const createAccount = (): Promise<unknown> =>
    root
      .json({
        method: 'POST',
        path: collectionPath(ServiceAccount, NAMESPACE),
        body: { metadata: account },
        signal,
      })
      .catch(ignoring(isAlreadyExists));

  const token = renewing<Headers>(
    () => instruments.clock.monotonic(),
    async () => {
      const existing = await requestToken().catch(ignoring(isNotFound));
      if (!existing) await createAccount();
      const { spec, status } = existing ?? (await requestToken());
      return {
        value: { authorization: `Bearer ${status.token}` },
        freshForMs: spec.expirationSeconds * 1000 * RENEW_AT_FRACTION,
      };
    },
    (error) => instruments.log.error(error, 'Cannot renew a token; keeping the last', { name }),
  );

  return {
    // The channel is not kept with the token, which can outlive the CA that it trusts.
    async current() {
      const headers = await token.current();
      const own = (await server.credentials.current()).channel;
      // A client certificate would win over the token.
      return { channel: own.tls.cert ? (await server.anonymous.current()).channel : own, headers };
    },
    reject: ({ headers }) => token.reject(headers),
  };
}
