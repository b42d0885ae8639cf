import type { IncomingMessage } from 'node:http';
import type { Client } from '../../client/client.js';
import { SubjectAccessReview, TokenReview } from '../../kinds/cluster.js';

const ANONYMOUS = { username: 'system:anonymous', groups: ['system:unauthenticated'] };

export interface AccessPolicy {
  readonly openPaths: readonly string[];
  readonly authenticator: Client | undefined;
  readonly authorizer: Client | undefined;
}

/** The status with which to refuse the request, or `undefined` to serve it. */
export async function refusalFor(
  request: IncomingMessage,
  path: string,
  policy: AccessPolicy,
): Promise<401 | 403 | undefined> {
  const { openPaths, authenticator, authorizer } = policy;
  if (
    openPaths.some((open) =>
      open.endsWith('*') ? path.startsWith(open.slice(0, -1)) : path === open,
    )
  )
    return undefined;
  const token = /^bearer (\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
  const identity =
    token && authenticator
      ? (await authenticator.review(TokenReview, { spec: { token } })).status
      : undefined;
  if (identity && !identity.authenticated) return 401;
  const { username: user, ...details } = identity?.user ?? ANONYMOUS;
  const nonResourceAttributes = { path, verb: request.method?.toLowerCase() };
  const review = await authorizer?.review(SubjectAccessReview, {
    spec: { user, ...details, nonResourceAttributes },
  });
  return review?.status.allowed ? undefined : 403;
}
