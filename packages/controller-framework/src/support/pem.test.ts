import { expect, it } from 'vitest';
import { issue } from '../../test/certificates.js';
import { scratchFile } from '../../test/scratch-file.js';
import { parseCertificates, readCertificates } from './pem.js';

const [a, b] = await Promise.all([issue('CN=a'), issue('CN=b')]);
const bundle = a.cert + b.cert;

it.each([
  ['clean', bundle],
  ['with CRLF and a BOM', `\ufeff${bundle.replaceAll('\n', '\r\n')}`],
  ['indented', bundle.replace(/^/gm, ' \t ')],
  ['mixed with a key and remarks', `# ours\n${a.cert}${a.key}subject=b\n${b.cert}`],
])('reads a bundle that is %s', (_, text) => {
  const { certificates } = readCertificates('ca', scratchFile(text));
  expect(certificates.map(({ subject }) => subject)).toEqual(['CN=a', 'CN=b']);
});

it.each([
  ['nothing', ''],
  ['only a key', a.key],
  ['a damaged certificate after a sound one', a.cert + b.cert.replace('MII', 'AAA')],
])('refuses a file with %s', (_, text) => {
  const path = scratchFile(text);
  expect(() => readCertificates('ca', path)).toThrow(`--ca: ${path} is not a bundle`);
});

it('finds no certificates in empty text', () => {
  expect(parseCertificates('')).toEqual([]);
});

it('reads lines that end in CR alone', async () => {
  const { cert } = await issue('CN=old');
  expect(parseCertificates(cert.replaceAll('\n', '\r'))).toMatchObject([{ subject: 'CN=old' }]);
});
