import 'reflect-metadata';
import { KeyObject, webcrypto, X509Certificate } from 'node:crypto';
import * as x509 from '@peculiar/x509';
import { toBase64 } from '../src/controllers/identity/base64.js';

export const P256 = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
export const P384 = { name: 'ECDSA', namedCurve: 'P-384', hash: 'SHA-384' };
export const RSA = {
  name: 'RSASSA-PKCS1-v1_5',
  hash: 'SHA-256',
  modulusLength: 2048,
  publicExponent: new Uint8Array([1, 0, 1]),
};
type Algorithm = typeof P256 | typeof RSA;

const keyPairs = new Map<Algorithm, webcrypto.CryptoKeyPair>();

export async function keysFor(algorithm: Algorithm) {
  const keys =
    keyPairs.get(algorithm) ?? (await webcrypto.subtle.generateKey(algorithm, true, ['sign']));
  keyPairs.set(algorithm, keys);
  return keys;
}

export async function sampleCa(algorithm: Algorithm, { notAfter = 2e12, keyId = '' } = {}) {
  const keys = await keysFor(algorithm);
  const { rawData } = await x509.X509CertificateGenerator.createSelfSigned({
    name: 'CN=ca',
    keys,
    signingAlgorithm: algorithm,
    notBefore: new Date(0),
    notAfter: new Date(notAfter),
    extensions: keyId ? [new x509.SubjectKeyIdentifierExtension(keyId)] : [],
  });
  const hashBits = Number(algorithm.hash.slice(4));
  return {
    certificate: new X509Certificate(Buffer.from(rawData)),
    key: KeyObject.from(keys.privateKey),
    curve: 'namedCurve' in algorithm ? { name: algorithm.namedCurve, hashBits } : undefined,
  };
}

/** A `spec.request`. */
export async function sampleRequest(name: string, extensions: x509.Extension[] = []) {
  const keys = await keysFor(P256);
  const options = { name, keys, signingAlgorithm: P256, extensions };
  return toBase64((await x509.Pkcs10CertificateRequestGenerator.create(options)).toString('pem'));
}
