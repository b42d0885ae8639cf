import { X509Certificate } from 'node:crypto';
import { join } from 'node:path';
import type { Clock } from '../support/clock.js';
import { messageOf, UsageError } from '../support/errors.js';
import { readCertificates, readPemFile } from '../support/pem.js';
import type { CertificateSink } from './certificate-sink.js';

const FLAG = 'webhook-cert-dir';
/** The kubelet swaps a link to update a volume, which a watch of the files would not see. */
const POLL_MS = 10_000;

/** Serves `tls.crt` and `tls.key` of a folder as they change. Throws if they are unusable now. */
export function followFolder(
  folder: string,
  sink: CertificateSink,
  clock: Clock,
  signal: AbortSignal,
): void {
  const load = (): void => {
    const { pem: cert } = readCertificates(FLAG, join(folder, 'tls.crt'));
    const key = readPemFile(FLAG, join(folder, 'tls.key'));
    try {
      sink.use({ cert, key, expiresAt: Date.parse(new X509Certificate(cert).validTo) });
    } catch (cause) {
      throw new UsageError(`--${FLAG}: tls.key is not the key of tls.crt: ${messageOf(cause)}`, {
        cause,
      });
    }
  };
  const poll = (): void => {
    cancel = clock.after(POLL_MS, poll);
    try {
      load();
    } catch (error) {
      sink.fail(error);
    }
  };
  load();
  let cancel = clock.after(POLL_MS, poll);
  signal.addEventListener('abort', () => cancel());
}
