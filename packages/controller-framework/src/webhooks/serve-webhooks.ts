import type { Client } from '../client/client.js';
import { Reader } from '../client/reader.js';
import { Requester } from '../client/requester.js';
import { type Flag, flag, type ValuesOf } from '../flags/flag.js';
import type { Clock } from '../support/clock.js';
import { sharedAbortController } from '../support/signals.js';
import { callersOf } from './callers.js';
import { keepCertificates } from './certificate-keeper.js';
import { followFolder } from './mounted-certificate.js';
import type { Installation } from './names.js';
import { reviewer } from './reviews.js';
import { WebhookServer } from './webhook-server.js';
import { endpointsOf, type Webhook } from './webhook.js';

export type WebhookFlags = Record<`webhook-${'port' | 'shutdown-delay'}`, Flag<number>> &
  Record<`webhook-${'address' | 'cert-dir'}`, Flag<string>>;

export function webhookFlags(): WebhookFlags {
  return {
    'webhook-port': flag.integer(9443, 'The HTTPS port of the webhooks, or 0 to serve none.', {
      min: 0,
      max: 65535,
    }),
    'webhook-address': flag.string(
      '',
      'The address to serve them on. It is every address unless given.',
    ),
    'webhook-cert-dir': flag.string(
      '',
      'A folder with tls.crt and tls.key, which are read again as they change. Without it the operator makes and rotates its own.',
    ),
    'webhook-shutdown-delay': flag.duration(
      '5s',
      'How long the webhooks answer at least after the operator is told to stop, while its Service learns of that.',
    ),
  };
}

interface Serving<Shared> {
  readonly webhooks: readonly Webhook<Shared>[];
  readonly installation: Installation;
  readonly flags: ValuesOf<WebhookFlags>;
  readonly shared: Shared;
  readonly requester: Requester;
  /** Its changes pass the gate. */
  readonly clientFor: (signal: AbortSignal) => Client;
  /** The time of the certificates. */
  readonly clock: Clock;
  /** Aborts when the program is told to stop. */
  readonly stopping: AbortSignal;
}

export interface ServedWebhooks {
  readonly problem: string | undefined;
  /** Resolves once the shutdown delay has passed, and the last request is answered. */
  close(): Promise<void>;
}

/** Opens the port, and keeps it supplied with a certificate. It waits for no Lease and no cache. */
export async function serveWebhooks<Shared>(serving: Serving<Shared>): Promise<ServedWebhooks> {
  const { webhooks, installation, flags, shared, requester, clock, stopping } = serving;
  const { connection, userAgent } = requester;
  const { instruments } = connection;
  const closed = sharedAbortController();
  const { signal } = closed;
  // A read that waits for a rate limit would hold up someone's request.
  const unlimited = new Requester(connection, { userAgent });
  const readerFor = (until: AbortSignal): Reader =>
    new Reader({ requester: unlimited, signal: until });
  const review = reviewer({ ...instruments, shared, readerFor, signal });
  const server = new WebhookServer(endpointsOf(webhooks), review, instruments);

  let delay: Promise<void> | undefined;
  const drain = (): void => {
    server.drain();
    delay = instruments.clock.sleep(flags['webhook-shutdown-delay'], signal);
  };
  const close = async (): Promise<void> => {
    stopping.removeEventListener('abort', drain);
    await delay;
    await server.close();
    closed.abort(new Error('the webhooks have stopped'));
  };
  const folder = flags['webhook-cert-dir'];
  try {
    if (folder) followFolder(folder, server, clock, signal);
    await server.listen(flags['webhook-port'], flags['webhook-address']);
  } catch (error) {
    await close();
    throw error;
  }
  stopping.addEventListener('abort', drain);
  if (!folder) {
    const [callers, client] = [callersOf(webhooks, installation), serving.clientFor(signal)];
    void keepCertificates({
      installation,
      callers,
      client,
      requester,
      clock,
      signal,
      sink: server,
    });
  }
  return {
    get problem() {
      return server.problem;
    },
    close,
  };
}
