import { expect, it } from 'vitest';
import { issue, type Issued } from '../../test/certificates.js';
import { requestWith, servingValues } from '../../test/sample-requests.js';
import { callerByCertificate } from './client-certificate.js';
import type { Visit } from './listener.js';
import { readTrust } from './trust.js';

const [clients, proxies, unrelated] = await Promise.all([
  issue('CN=clients'),
  issue('CN=proxies'),
  issue('CN=clients'),
]);
const middle = await issue('CN=middle', clients, { isAuthority: true });
const ann = await issue('CN=ann', clients);
const front = await issue('CN=front', proxies);

const CLIENTS = { 'client-ca-file': clients.cert };
const PROXIES = {
  'requestheader-client-ca-file': proxies.cert,
  'requestheader-username-headers': '["x-login","x-user"]',
  'requestheader-uid-headers': '["x-uid"]',
  'requestheader-group-headers': '["x-group"]',
  'requestheader-extra-headers-prefix': '["x-extra-"]',
};
const callerOf = (
  request: Visit,
  published: Record<string, string> = { ...CLIENTS, ...PROXIES },
  now = Date.now(),
) => callerByCertificate(request, readTrust(servingValues(), published), now);
const user = (username: string, ...groups: string[]) => ({
  username,
  groups: [...groups, 'system:authenticated'],
});

it.each<[string, Issued[], unknown]>([
  ['no certificate', [], undefined],
  ['a name', [ann], user('ann')],
  [
    'groups, and several names',
    [await issue('O=a,O=b,CN=x,CN=y,CN=bob', clients)],
    user('bob', 'a', 'b'),
  ],
  ['no name', [await issue('O=a', clients)], 'refused'],
  ['an intermediate authority', [await issue('CN=bob', middle), middle], user('bob')],
  ['an issuer that is no authority', [await issue('CN=bob', ann), ann], 'refused'],
  ["an issuer that only has the authority's name", [await issue('CN=bob', unrelated)], 'refused'],
  ['a link that did not sign it', [front, middle], 'refused'],
])('the caller with %s', (_, chain, caller) => {
  expect(callerOf(requestWith(chain))).toEqual(caller);
});

it.each([
  ['has hung up', () => callerOf({ ...requestWith([]), peer: null }), undefined],
  ['meets no authorities', () => callerOf(requestWith([ann]), {}), undefined],
  ["fails OpenSSL's check", () => callerOf(requestWith([ann], {}, false)), 'refused'],
  [
    'outlasts its certificate',
    () => callerOf(requestWith([ann]), CLIENTS, Date.now() + 7_200_000),
    'refused',
  ],
])('the caller on a connection that %s', (_, find, caller) => {
  expect(find()).toBe(caller);
});

it.each([
  ['none', PROXIES, 'refused'],
  ['one of two', { 'client-ca-file': unrelated.cert + clients.cert }, user('ann')],
])('the caller when its issuer is %s of the client authorities', (_, published, caller) => {
  expect(callerOf(requestWith([ann]), published)).toEqual(caller);
});

it.each([
  [10, user('link')],
  [11, 'refused'],
])('the caller with a chain of %i certificates', async (length, caller) => {
  const chain: Issued[] = [];
  while (chain.length < length)
    chain.unshift(await issue('CN=link', chain[0] ?? clients, { isAuthority: true }));
  expect(callerOf(requestWith(chain))).toEqual(caller);
});

const BOB = { 'x-user': ['bob'] };
const bob = { ...user('bob'), extra: {} };

it.each<[string, Issued, string[], Record<string, string[]>, unknown]>([
  ['any proxy', front, [], BOB, bob],
  ['an allowed proxy', front, ['other', 'front'], BOB, bob],
  ['a proxy that is not allowed', front, ['other'], BOB, 'refused'],
  ['a proxy that names nobody', front, [], { 'x-group': ['a'] }, 'refused'],
  ['a client that is no proxy', ann, [], BOB, user('ann')],
  ['a proxy, with the first name empty', front, [], { 'x-login': [''], ...BOB }, bob],
  [
    'a proxy, with every header',
    front,
    [],
    {
      ...BOB,
      'x-login': ['cy'],
      'x-uid': ['7'],
      'x-group': ['a', 'b'],
      'x-extra-a%2fb': ['c', 'd'],
    },
    { ...user('cy', 'a', 'b'), uid: '7', extra: { 'a/b': ['c', 'd'] } },
  ],
])('the caller by the headers of %s', (_, leaf, allowed, headers, caller) => {
  const published = {
    ...CLIENTS,
    ...PROXIES,
    'requestheader-allowed-names': JSON.stringify(allowed),
  };
  expect(callerOf(requestWith([leaf], headers), published)).toEqual(caller);
});
