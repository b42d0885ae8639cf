import { expect, it } from 'vitest';
import { issue } from '../../test/certificates.js';
import { servingValues } from '../../test/sample-requests.js';
import { scratchFile } from '../../test/scratch-file.js';
import { readTrust, type Trust } from './trust.js';

const [file, clients, proxies] = await Promise.all([
  issue('CN=file'),
  issue('CN=clients'),
  issue('CN=proxies'),
]);
const PUBLISHED = {
  'client-ca-file': clients.cert,
  'requestheader-client-ca-file': proxies.cert,
  'requestheader-allowed-names': '["Front"]',
  'requestheader-username-headers': '["X-User"]',
  'requestheader-uid-headers': '["X-Uid"]',
  'requestheader-group-headers': '["X-Group"]',
  'requestheader-extra-headers-prefix': '["X-Extra-"]',
};
const PUBLISHED_PROXY = ['CN=proxies', 'Front', 'x-user', 'x-uid', 'x-group', 'x-extra-'];

const inShort = ({ clientAuthorities, frontProxy: proxy }: Trust) => [
  ...[...clientAuthorities, ...proxy.authorities].map(({ subject }) => subject),
  ...[
    proxy.allowedNames,
    proxy.usernameHeaders,
    proxy.uidHeaders,
    proxy.groupHeaders,
    proxy.extraPrefixes,
  ].flat(),
];

it.each([
  [[], {}, []],
  [[], PUBLISHED, ['CN=clients', ...PUBLISHED_PROXY]],
  [['client-ca-file'], PUBLISHED, ['CN=file', ...PUBLISHED_PROXY]],
  [
    ['requestheader-client-ca-file'],
    PUBLISHED,
    ['CN=clients', 'CN=file', 'x-remote-user', 'x-remote-group', 'x-remote-extra-'],
  ],
])('takes from the API server what the flags %j leave open (%#)', (names, published, trusted) => {
  const flags = servingValues(...names.map((name) => `--${name}=${scratchFile(file.cert)}`));
  expect(inShort(readTrust(flags, published))).toEqual(trusted);
});
