import { expect, it } from 'vitest';
import { cipherSuitesFlag } from './cipher-suites.js';

it.each([
  ['TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256', ['ECDHE-RSA-AES128-GCM-SHA256']],
  ['tls_ecdhe_ecdsa_with_aes_256_gcm_sha384', ['ECDHE-ECDSA-AES256-GCM-SHA384']],
  [
    'TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA,TLS_RSA_WITH_AES_128_CBC_SHA256',
    ['ECDHE-RSA-AES256-SHA', 'AES128-SHA256'],
  ],
  ['TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305', ['ECDHE-RSA-CHACHA20-POLY1305']],
  ['TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256', ['ECDHE-RSA-CHACHA20-POLY1305']],
  ['TLS_RSA_WITH_RC4_128_SHA,TLS_ECDHE_RSA_WITH_3DES_EDE_CBC_SHA', []],
  ['TLS_AES_128_GCM_SHA256', []],
  ['', undefined],
])('gives %j to OpenSSL as %j', (text, names) => {
  expect(cipherSuitesFlag.parse([text])).toEqual(names);
});

it.each([
  'ECDHE-RSA-AES128-GCM-SHA256',
  'TLS_AES_128_GCM_SHA2560',
  'DTLS_AES_128_GCM_SHA256',
  'TLS_RSA_WITH_AES_128_CBC_SHA1',
  'DTLS_RSA_WITH_AES_128_CBC_SHA',
])('refuses %s', (name) => {
  expect(() => cipherSuitesFlag.parse([name])).toThrow(`"${name}" is not a cipher suite`);
});
