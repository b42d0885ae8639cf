import { createHash, KeyObject, verify } from 'node:crypto';
import { keyOf } from '@outtree/controller-framework';
import { describe, expect, it } from 'vitest';
import { keysFor, P256, P384, RSA } from '../../../../test/pki.js';
import { echoingCache, sample } from '../../../../test/samples.js';
import { toBase64 } from '../base64.js';
import { accountNameOf, accountsIn, ifHolder, TOKEN_SECRETS } from './accounts.js';
import { filled, fillingOf, isFilled } from './filling.js';
import { signLegacyToken } from './legacy-token.js';

const UID = 'kubernetes.io/service-account.uid';
const account = sample('robot', { uid: '123' });
const P521 = { name: 'ECDSA', namedCurve: 'P-521', hash: 'SHA-512' };

it.each([
  ['RS256', RSA, undefined],
  ['ES256', P256, { hashBits: 256 }],
  ['ES384', P384, { hashBits: 384 }],
  ['ES512', P521, { hashBits: 512 }],
])('signs a token with %s', async (alg, algorithm, curve) => {
  const keys = await keysFor(algorithm);
  const [key, publicKey] = [KeyObject.from(keys.privateKey), KeyObject.from(keys.publicKey)];
  const parts = signLegacyToken({ key, curve }, account, 'token').split('.');
  const [header, claims, signature] = parts.map((part) => Buffer.from(part, 'base64url'));
  const kid = createHash('sha256').update(publicKey.export({ type: 'spki', format: 'der' }));
  expect(JSON.parse(String(header))).toEqual({ alg, kid: kid.digest('base64url') });
  expect(JSON.parse(String(claims))).toEqual({
    iss: 'kubernetes/serviceaccount',
    sub: 'system:serviceaccount:default:robot',
    'kubernetes.io/serviceaccount/namespace': 'default',
    'kubernetes.io/serviceaccount/secret.name': 'token',
    'kubernetes.io/serviceaccount/service-account.name': 'robot',
    'kubernetes.io/serviceaccount/service-account.uid': '123',
  });
  const signed = Buffer.from(parts.slice(0, 2).join('.'));
  const verifier = { key: publicKey, dsaEncoding: 'ieee-p1363' } as const;
  expect(verify(`sha${alg.slice(2)}`, signed, verifier, signature)).toBe(true);
});

describe('a token Secret', () => {
  it('is known by its type, and its account by the Secrets that it lists', () => {
    expect(TOKEN_SECRETS.fieldSelector).toEqual({ type: 'kubernetes.io/service-account-token' });
    const { project } = accountsIn(echoingCache) as unknown as { project: (of: object) => object };
    expect(project({ secrets: ['a'], imagePullSecrets: ['b'] })).toEqual({ secrets: ['a'] });
  });

  it.each([
    [{ 'kubernetes.io/service-account.name': 'robot' }, 'default/robot'],
    [{}, 'default/'],
  ])('with %j names the account %s', (annotations, key) => {
    expect(keyOf(accountNameOf(sample('token', { annotations })))).toBe(key);
  });

  it.each([
    ['no UID', undefined, account, account],
    ["the account's UID", '123', account, account],
    ["an earlier account's UID", '122', account, undefined],
    ['an account that is gone', '123', undefined, undefined],
  ])('that names %s', (_, uid, found, holder) => {
    expect(ifHolder(found, sample('token', { annotations: { [UID]: uid } }))).toBe(holder);
  });

  const whole = { token: toBase64('old'), namespace: toBase64('own'), 'ca.crt': toBase64('ca') };
  const fresh = { token: toBase64('new'), namespace: toBase64('default') };
  it.each([
    ['is whole', whole, 'ca', true, whole],
    ['is whole, with no root CA set', whole, '', true, whole],
    ['has an old CA', whole, 'next', false, { ...whole, 'ca.crt': toBase64('next') }],
    ['has no CA', { ...whole, 'ca.crt': undefined }, 'ca', false, whole],
    ['has no token', { ...whole, token: '' }, 'ca', false, { ...whole, token: fresh.token }],
    [
      'has no namespace',
      { ...whole, namespace: '' },
      'ca',
      false,
      { ...whole, namespace: fresh.namespace },
    ],
    ['is empty', undefined, '', false, fresh],
  ])('that %s', (_, data, ca, isDone, wanted) => {
    const secret = sample('token', { annotations: { a: 'b' } }, { data });
    expect(isFilled(fillingOf(secret), ca)).toBe(isDone);
    expect(filled(secret, account, ca, () => 'new')).toEqual(
      sample('token', { annotations: { a: 'b', [UID]: '123' } }, { data: wanted }),
    );
  });
});
