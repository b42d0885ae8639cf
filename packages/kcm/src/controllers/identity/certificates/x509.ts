import 'reflect-metadata';
import { webcrypto } from 'node:crypto';
import { lookup } from '@outtree/controller-framework';
import * as x509 from '@peculiar/x509';
import { fromBase64 } from '../base64.js';
import type { Authority } from './authority.js';
import type { Validity } from './policy.js';
import { type AltName, type Requested, type Subject, SUBJECT_FIELDS } from './request.js';

const REQUEST = /-----BEGIN CERTIFICATE REQUEST-----([\s\dA-Za-z+/=]+)-----END/;
const PRINTABLE = /^[\dA-Za-z '()+,./:=?-]*$/;
const ALT_NAME_TYPES = ['dns', 'email', 'ip', 'url'] as const;

const KEY_USAGES: Readonly<Record<string, x509.KeyUsageFlags>> = {
  signing: x509.KeyUsageFlags.digitalSignature,
  'digital signature': x509.KeyUsageFlags.digitalSignature,
  'content commitment': x509.KeyUsageFlags.nonRepudiation,
  'key encipherment': x509.KeyUsageFlags.keyEncipherment,
  'key agreement': x509.KeyUsageFlags.keyAgreement,
  'data encipherment': x509.KeyUsageFlags.dataEncipherment,
  'cert sign': x509.KeyUsageFlags.keyCertSign,
  'crl sign': x509.KeyUsageFlags.cRLSign,
  'encipher only': x509.KeyUsageFlags.encipherOnly,
  'decipher only': x509.KeyUsageFlags.decipherOnly,
};

const PURPOSES: Readonly<Record<string, string>> = {
  any: '2.5.29.37.0',
  'server auth': '1.3.6.1.5.5.7.3.1',
  'client auth': '1.3.6.1.5.5.7.3.2',
  'code signing': '1.3.6.1.5.5.7.3.3',
  'email protection': '1.3.6.1.5.5.7.3.4',
  's/mime': '1.3.6.1.5.5.7.3.4',
  'ipsec end system': '1.3.6.1.5.5.7.3.5',
  'ipsec tunnel': '1.3.6.1.5.5.7.3.6',
  'ipsec user': '1.3.6.1.5.5.7.3.7',
  timestamping: '1.3.6.1.5.5.7.3.8',
  'ocsp signing': '1.3.6.1.5.5.7.3.9',
  'microsoft sgc': '1.3.6.1.4.1.311.10.3.3',
  'netscape sgc': '2.16.840.1.113730.4.1',
};

/** Reads `spec.request`, whose signature the API server has checked. */
export function parseRequest(encoded: string): Requested {
  const pem = fromBase64(encoded);
  // With several blocks, we might sign another than the one that its approver was shown.
  const body = pem.split('-----BEGIN').length === 2 ? REQUEST.exec(pem)?.[1] : undefined;
  if (!body) throw new Error('it must be one PEM block, with no headers');
  // Stryker disable next-line StringLiteral: the library also decodes bytes that are base64
  const request = new x509.Pkcs10CertificateRequest(Buffer.from(body, 'base64'));
  const subject = Object.entries(SUBJECT_FIELDS).map(([field, oid]) => {
    const values = request.subjectName.getField(oid);
    // Of these two, Kubernetes reads only the last.
    const isSingle = field === 'commonName' || field === 'serialNumber';
    return [field, isSingle ? values.slice(-1).filter(Boolean) : values] as const;
  });
  const names = request.extensions
    .filter((extension) => extension instanceof x509.SubjectAlternativeNameExtension)
    .flatMap((extension) => extension.names.items);
  return {
    subject: Object.fromEntries(subject),
    altNames: ALT_NAME_TYPES.flatMap((type) =>
      names.filter((name) => name.type === type).map(({ value }): AltName => ({ type, value })),
    ),
    publicKey: request.publicKey.rawData,
  };
}

/** A PEM certificate that is never a CA, and has none of the request's own extensions. */
export async function issueCertificate(
  { certificate, key, curve }: Authority,
  { subject, altNames, publicKey }: Requested,
  usages: readonly string[],
  { notBefore, notAfter }: Validity,
): Promise<string> {
  const ca = new x509.X509Certificate(certificate.raw);
  const algorithm = curve
    ? { name: 'ECDSA', namedCurve: curve.name, hash: `SHA-${curve.hashBits}` }
    : { name: 'RSASSA-PKCS1-v1_5', hash: 'SHA-256' };
  const pkcs8 = key.export({ type: 'pkcs8', format: 'der' });
  const attributes = attributesOf(subject);
  const caKeyId = ca.getExtension(x509.SubjectKeyIdentifierExtension)?.keyId;
  const issued = await x509.X509CertificateGenerator.create({
    issuer: ca.subjectName,
    subject: new x509.Name(attributes),
    publicKey,
    notBefore: new Date(notBefore),
    notAfter: new Date(notAfter),
    // Stryker disable next-line BooleanLiteral: nothing tries to extract the key
    signingKey: await webcrypto.subtle.importKey('pkcs8', pkcs8, algorithm, false, ['sign']),
    signingAlgorithm: algorithm,
    extensions: [
      ...usageExtensions(usages),
      new x509.BasicConstraintsExtension(false, undefined, true),
      ...(caKeyId ? [new x509.AuthorityKeyIdentifierExtension(caKeyId)] : []),
      ...(altNames.length > 0
        ? [new x509.SubjectAlternativeNameExtension([...altNames], attributes.length === 0)]
        : []),
    ],
  });
  return `${issued.toString('pem')}\n`;
}

// Given a bare string, the library would read quotes, backslashes and a leading # as syntax.
function attributesOf(subject: Subject): x509.JsonNameParams {
  return Object.entries(SUBJECT_FIELDS).flatMap(([field, oid]) =>
    (subject[field as keyof Subject] ?? []).map((value) => ({
      [oid]: [PRINTABLE.test(value) ? { printableString: value } : { utf8String: value }],
    })),
  );
}

function usageExtensions(usages: readonly string[]): x509.Extension[] {
  const unknown = usages.find((usage) => !lookup(KEY_USAGES, usage) && !lookup(PURPOSES, usage));
  if (unknown) throw new Error(`the usage "${unknown}" is unknown`);
  const bits = usages.reduce((all, usage) => all | (lookup(KEY_USAGES, usage) ?? 0), 0);
  const purposes = Object.entries(PURPOSES).flatMap(([usage, oid]) =>
    usages.includes(usage) ? oid : [],
  );
  return [
    // eslint-disable-next-line @typescript-eslint/no-unsafe-enum-assignment -- the enum's members are bits
    ...(bits ? [new x509.KeyUsagesExtension(bits, true)] : []),
    ...(purposes.length > 0 ? [new x509.ExtendedKeyUsageExtension([...new Set(purposes)])] : []),
  ];
}
