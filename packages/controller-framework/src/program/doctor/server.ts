import { Connection } from '../../client/connection.js';
import type { Credentials } from '../../client/credentials.js';
import { ApiError } from '../../client/errors.js';
import { Requester } from '../../client/requester.js';
import { messageOf } from '../../support/errors.js';
import { certificateBlocks, parseCertificates } from '../../support/pem.js';
import type { Finding } from './findings.js';
import { checkValidity } from './validity.js';

export async function checkClientCertificate(
  { server }: Connection,
  now: number,
): Promise<Finding[]> {
  const { cert = '' } = (await server.credentials.current()).channel.tls;
  const subject = {
    check: 'kubeconfig',
    what: 'its client certificate',
    remedy: 'renew it, under kubeadm with "kubeadm certs renew"',
  };
  return parseCertificates((cert as string | Buffer).toString())
    .slice(0, 1)
    .map((certificate) => checkValidity(subject, certificate, now));
}

/** Why a client that trusts only these certificates would refuse the API server, if it would. */
export async function objectionOf(
  pem: string,
  { server, instruments }: Connection,
  userAgent: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { channel } = await server.anonymous.current();
  const tls = { ...channel.tls, ca: certificateBlocks(pem), rejectUnauthorized: true };
  const proof = { channel: { ...channel, tls }, headers: {} };
  const credentials: Credentials = {
    current: () => Promise.resolve(proof),
    reject: () => undefined,
  };
  const connection = new Connection({ ...server, credentials }, instruments);
  try {
    await new Requester(connection, { userAgent }).json({
      method: 'GET',
      path: '/version',
      signal,
    });
    return undefined;
  } catch (error) {
    signal.throwIfAborted();
    // Any answer, a refusal too, comes after the handshake.
    return error instanceof ApiError ? undefined : messageOf(error);
  } finally {
    connection.close();
  }
}
