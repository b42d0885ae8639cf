import { X509Certificate } from 'node:crypto';
import { IncomingMessage } from 'node:http';
import { Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import { Settings } from '../src/flags/settings.js';
import { servingFlags, type ServingValues } from '../src/manager/serving/flags.js';
import type { Issued } from './certificates.js';

export function servingValues(...args: string[]): ServingValues {
  const flags = servingFlags(0);
  return new Settings(args, flags).of(flags);
}

/** A GET from a caller that showed this chain, leaf first. `authorized` is OpenSSL's verdict on it. */
export function requestWith(
  chain: readonly Issued[],
  headersDistinct: Record<string, string[]> = {},
  authorized = true,
): IncomingMessage {
  const peer = chain.reduceRight<object | undefined>(
    (issuerCertificate, { cert }) => ({
      ...new X509Certificate(cert).toLegacyObject(),
      issuerCertificate,
    }),
    undefined,
  );
  const socket = Object.create(TLSSocket.prototype, {
    authorized: { value: authorized },
    getPeerCertificate: {
      value: (detailed: boolean) => ({
        ...peer,
        ...(!detailed && { issuerCertificate: undefined }),
      }),
    },
  }) as TLSSocket;
  const headers = { authorization: headersDistinct.authorization?.[0] };
  const request = new IncomingMessage(new Socket());
  return Object.assign(request, { method: 'GET', socket, headers, headersDistinct });
}
