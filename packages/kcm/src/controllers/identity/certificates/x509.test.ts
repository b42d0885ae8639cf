import 'reflect-metadata';
import { X509Certificate } from 'node:crypto';
import * as x509 from '@peculiar/x509';
import { describe, expect, it } from 'vitest';
import { P256, P384, RSA, sampleCa, sampleRequest } from '../../../../test/pki.js';
import { NOW } from '../../../../test/samples.js';
import { fromBase64, toBase64 } from '../base64.js';
import { examine } from './examine.js';
import { issueCertificate, parseRequest } from './x509.js';

const validity = { notBefore: NOW, notAfter: NOW + 60_000 };
const ca = await sampleCa(P256);
const request = await sampleRequest('CN=a');
const pem = fromBase64(request);
const DNS = { type: 'dns', value: 'a.example' } as const;

async function issue(fields = {}, usages: string[] = [], authority = ca) {
  const requested = { ...parseRequest(request), ...fields };
  return new x509.X509Certificate(await issueCertificate(authority, requested, usages, validity));
}

describe('reading a request', () => {
  it.each([
    ['keeps every organization', 'O=a, O=b', { organization: ['a', 'b'], commonName: [] }],
    ['takes the last common name', 'CN=a, CN=b, CN=c', { commonName: ['c'] }],
    ['takes the last serial number', '2.5.4.5=1, 2.5.4.5=2', { serialNumber: ['2'] }],
    ['takes an empty last name for none', [{ CN: ['a'] }, { CN: [''] }], { commonName: [] }],
  ])('%s', async (_, name, subject) => {
    expect(parseRequest(await sampleRequest(name)).subject).toMatchObject(subject);
  });

  it('takes four types of alternative name, and no other extension', async () => {
    const names = [
      DNS,
      { type: 'email', value: 'a@a.example' },
      { type: 'ip', value: '10.0.0.1' },
      { type: 'url', value: 'spiffe://a.example/b' },
    ];
    const asked = await sampleRequest('CN=a', [
      new x509.BasicConstraintsExtension(true),
      new x509.SubjectAlternativeNameExtension([
        { type: 'dn', value: 'CN=b' },
        ...names.toReversed(),
      ]),
    ]);
    expect(parseRequest(asked).altNames).toEqual(names);
  });

  it.each([
    ['CRLF', pem.replaceAll('\n', '\r\n'), 'publicKey'],
    ['text before the block', `A note\n${pem}`, 'publicKey'],
    ['two blocks', `${pem}\n${pem}`, 'problem'],
    ['headers', pem.replace('\n', '\nProc-Type: 4\n\n'), 'problem'],
    ['a certificate', ca.certificate.toString(), 'problem'],
  ])('with %s', async (_, text, outcome) => {
    const result = await examine({ request: toBase64(text) }, () => undefined);
    expect(result).toHaveProperty(outcome);
    if ('problem' in result) expect(result.problem).toContain('one PEM block');
  });

  it.each([
    [['any'], '["any"]'],
    [undefined, '[]'],
  ])("puts usages %j to the signer's rule", async (usages, problem) => {
    expect(await examine({ request, usages }, (_, given) => JSON.stringify(given))).toEqual({
      problem,
    });
  });
});

describe('a certificate', () => {
  it.each([P256, P384, RSA])('is signed with $name and $hash', async (algorithm) => {
    const authority = await sampleCa(algorithm);
    const text = await issueCertificate(authority, parseRequest(request), [], validity);
    expect(new X509Certificate(text).verify(authority.certificate.publicKey)).toBe(true);
    expect(text).toMatch(/^-----BEGIN CERTIFICATE-----\n[^-]+-----END CERTIFICATE-----\n$/);
    expect(new x509.X509Certificate(text)).toMatchObject({
      issuer: 'CN=ca',
      subject: 'CN=a',
      notBefore: new Date(NOW),
      notAfter: new Date(NOW + 60_000),
      signatureAlgorithm: { name: algorithm.name, hash: { name: algorithm.hash } },
      extensions: [{ type: '2.5.29.19', ca: false, critical: true }],
    });
  });

  it("has the request's key, and names the CA's", async () => {
    const issued = await issue({}, [], await sampleCa(P384, { keyId: 'abcd' }));
    const asked = new x509.Pkcs10CertificateRequest(pem);
    expect(issued.publicKey.toString('hex')).toBe(asked.publicKey.toString('hex'));
    expect(issued.getExtension(x509.AuthorityKeyIdentifierExtension)?.keyId).toBe('abcd');
  });

  it("has the subject's known attributes, in Go's order", async () => {
    const known = [
      'C=a',
      'ST=b',
      'L=c',
      '2.5.4.9=d',
      '2.5.4.17=e',
      'O=f',
      'OU=g',
      'CN=h',
      '2.5.4.5=i',
    ];
    const asked = await sampleRequest(['DC=x', ...known.toReversed()].join(', '));
    const issued = await issue(parseRequest(asked));
    expect(issued.subject).toBe(new x509.Name(known.join(', ')).toString());
  });

  it.each([
    ['system:node:a-1', 'PrintableString', 0x13],
    ['#a', 'UTF8String', 0x0c],
    ['a"\\', 'UTF8String', 0x0c],
  ])('writes the name %s unchanged, as a %s', async (name, _, tag) => {
    const { subjectName } = await issue({ subject: { commonName: [name] } });
    const encoded = Buffer.from([tag, name.length, ...Buffer.from(name)]);
    expect(Buffer.from(subjectName.toArrayBuffer()).includes(encoded)).toBe(true);
  });

  it.each([
    [{ commonName: ['a'] }, false],
    [{}, true],
  ])('with subject %j has critical alternative names: %s', async (subject, critical) => {
    const issued = await issue({ subject, altNames: [DNS] });
    expect(issued.getExtension(x509.SubjectAlternativeNameExtension)).toMatchObject({
      critical,
      names: { items: [DNS] },
    });
  });

  // The bits are numbered as in RFC 5280, section 4.2.1.3.
  it.each([
    [['signing'], [0]],
    [
      ['digital signature', 'key encipherment'],
      [0, 2],
    ],
    [
      ['content commitment', 'data encipherment', 'key agreement'],
      [1, 3, 4],
    ],
    [
      ['cert sign', 'crl sign', 'encipher only', 'decipher only'],
      [5, 6, 7, 8],
    ],
  ])('for %j has the key usage bits %j', async (usages, bits) => {
    expect((await issue({}, usages)).extensions).toMatchObject([
      { critical: true, usages: bits.reduce((all, bit) => all + 2 ** bit, 0) },
      { ca: false },
    ]);
  });

  const purposes = (...numbers: number[]) => numbers.map((n) => `1.3.6.1.5.5.7.3.${n}`);
  it.each([
    [['client auth'], purposes(2)],
    [['server auth', 'code signing', 'timestamping', 'ocsp signing'], purposes(1, 3, 8, 9)],
    [['email protection', 's/mime'], purposes(4)],
    [['ipsec end system', 'ipsec tunnel', 'ipsec user'], purposes(5, 6, 7)],
    [['any'], ['2.5.29.37.0']],
    [
      ['microsoft sgc', 'netscape sgc'],
      ['1.3.6.1.4.1.311.10.3.3', '2.16.840.1.113730.4.1'],
    ],
  ])('for %j has the extended usages %j', async (usages, oids) => {
    expect((await issue({}, usages)).extensions).toMatchObject([{ usages: oids }, { ca: false }]);
  });

  it('is refused for an unknown usage', async () => {
    await expect(issue({}, ['client auth', 'constructor'])).rejects.toThrow('"constructor"');
  });
});
