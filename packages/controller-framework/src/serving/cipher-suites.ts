import { getCiphers } from 'node:tls';
import { type Flag, flag } from '../flags/flag.js';

const TLS_13 = /^TLS_(AES_128_GCM_SHA256|AES_256_GCM_SHA384|CHACHA20_POLY1305_SHA256)$/;
const TLS_12 =
  /^TLS_(?:(ECDHE_(?:RSA|ECDSA))|RSA)_WITH_(AES_(?:128|256)_(?:GCM|CBC)_SHA(?:256|384)?|CHACHA20_POLY1305(?:_SHA256)?|RC4_128_SHA|3DES_EDE_CBC_SHA)$/;

/** OpenSSL's name for a suite of TLS 1.2, or none for one that it has dropped or that is of 1.3. */
function openSslName(name: string): string[] {
  const [, exchange, cipher] = TLS_12.exec(name) ?? [];
  if (!cipher && !TLS_13.test(name))
    throw new SyntaxError(
      `${JSON.stringify(name)} is not a cipher suite such as TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256`,
    );
  const bulk = cipher
    ?.replace('AES_', 'AES')
    .replace('_CBC', '')
    .replace('POLY1305_SHA256', 'POLY1305');
  const translated = [exchange, bulk].filter(Boolean).join('_').replaceAll('_', '-');
  return getCiphers().includes(translated.toLowerCase()) ? [translated] : [];
}

const names = flag.list(
  [],
  "The cipher suites of TLS 1.2 that are allowed, by Go's names. As in Go, those of TLS 1.3 always are.",
);

/** Its value is absent for Node's own choice, and empty if the list leaves only TLS 1.3. */
export const cipherSuitesFlag: Flag<readonly string[] | undefined> = {
  ...names,
  default: undefined,
  parse(texts) {
    const given = names.parse(texts);
    return given.length > 0 ? given.flatMap((name) => openSslName(name.toUpperCase())) : undefined;
  },
};
