import { expect, it } from 'vitest';
import { issue, type Issued } from '../../test/certificates.js';
import { requestWith, servingValues } from '../../test/sample-requests.js';
import type { Client } from '../client/client.js';
import { FakeClock } from '../testing/fake-clock.js';
import { Gatekeeper, type Reviewers } from './access.js';
import { readTrust } from './trust.js';

const authority = await issue('CN=clients');
const [reader, administrator, stranger] = await Promise.all([
  issue('CN=reader', authority),
  issue('CN=root,O=system:masters', authority),
  issue('CN=reader'),
]);
const flags = servingValues(
  '--authorization-always-allow-paths=/healthz,/debug/*',
  '--authentication-token-webhook-cache-ttl=1s',
  '--authorization-webhook-cache-authorized-ttl=3s',
  '--authorization-webhook-cache-unauthorized-ttl=2s',
);
const trust = readTrust(flags, { 'client-ca-file': authority.cert });

/** A token is its user's name, `expired` is no longer valid, and only `reader` has rights. */
function gate(reviewers: Partial<Reviewers> = {}) {
  const clock = new FakeClock(Date.now());
  const reviews: object[] = [];
  const server = {
    review(_kind: unknown, { spec }: { spec: { token?: string; user?: string } }) {
      reviews.push(spec);
      const authenticated = spec.token !== 'expired';
      return Promise.resolve({
        status: { authenticated, user: { username: spec.token }, allowed: spec.user === 'reader' },
      });
    },
  } as unknown as Client;
  const keeper = new Gatekeeper(
    flags,
    { authenticator: server, authorizer: server, ...reviewers },
    clock,
  );
  const ask = (header?: string, leaf?: Issued, path = '/metrics') =>
    keeper.refusalFor(
      requestWith(leaf ? [leaf] : [], header ? { authorization: [header] } : {}),
      path,
      trust,
    );
  return { ask, clock, reviews };
}

it.each([
  ['/healthz', undefined],
  ['/healthz/ping', 401],
  ['/debug/', undefined],
  ['/debug/reconciles', undefined],
  ['/debug', 401],
])('answers a bad token at %s with the refusal %s', async (path, refusal) => {
  expect(await gate().ask('Bearer expired', undefined, path)).toBe(refusal);
});

it.each<[string, string | undefined, Issued | undefined, number | undefined, Partial<Reviewers>]>([
  ['nothing', undefined, undefined, 403, {}],
  ['a token with rights', 'bearer  reader', undefined, undefined, {}],
  ['a token without', 'Bearer other', undefined, 403, {}],
  ['another scheme', 'Not-Bearer reader', undefined, 403, {}],
  ['a certificate, and a bad token', 'Bearer expired', reader, undefined, {}],
  ['a bad certificate', undefined, stranger, 401, {}],
  ['a bad certificate, and a token', 'Bearer reader', stranger, undefined, {}],
  ['a token that nobody can review', 'Bearer reader', undefined, 403, { authenticator: undefined }],
  ['rights that nobody can review', undefined, reader, 403, { authorizer: undefined }],
  [
    'system:masters, which needs no review',
    undefined,
    administrator,
    undefined,
    { authorizer: undefined },
  ],
])('the refusal for a caller with %s', async (_, header, leaf, refusal, reviewers) => {
  expect(await gate(reviewers).ask(header, leaf)).toBe(refusal);
});

it('asks about an anonymous caller by the names that RBAC knows', async () => {
  const { ask, reviews } = gate();
  await ask();
  expect(reviews).toEqual([
    {
      user: 'system:anonymous',
      groups: ['system:unauthenticated'],
      nonResourceAttributes: { path: '/metrics', verb: 'get' },
    },
  ]);
});

it.each([
  ['reader', 'reader', 999, 0],
  ['reader', 'reader', 1000, 1],
  ['reader', 'reader', 2999, 1],
  ['reader', 'reader', 3000, 2],
  ['other', 'other', 1999, 1],
  ['other', 'other', 2000, 2],
  ['reader', 'other', 0, 2],
])('after %s, a call by %s %i ms later takes %i reviews', async (first, second, ms, count) => {
  const { ask, clock, reviews } = gate();
  await ask(`Bearer ${first}`);
  reviews.length = 0;
  clock.advance(ms);
  expect(await ask(`Bearer ${second}`)).toBe(second === 'reader' ? undefined : 403);
  expect(reviews).toHaveLength(count);
});
