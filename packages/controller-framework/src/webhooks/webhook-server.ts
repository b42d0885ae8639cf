import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, type Server } from 'node:https';
import { createSecureContext } from 'node:tls';
import { messageOf, UsageError } from '../support/errors.js';
import type { Instruments } from '../support/instruments.js';
import { waitAtMost } from '../support/signals.js';
import type { CertificateSink } from './certificate-sink.js';
import type { Reply } from './reviews.js';
import type { Pair } from './rotation.js';
import type { Endpoint } from './webhook.js';

const MIB = 2 ** 20;
/** Two objects of etcd's 1.5 MiB, in which JSON can write six bytes for each. */
const MAX_ADMISSION_BYTES = 20 * MIB;
/** For all open requests together. One conversion can hold a whole list, and may take it all. */
const MAX_HELD_BYTES = 256 * MIB;
/** Longer than the API server's 90 s, so that it never reuses a connection that we are closing. */
const KEEP_ALIVE_MS = 120_000;
const REQUEST_TIMEOUT_MS = 30_000;

type Review<Shared> = (endpoint: Endpoint<Shared>, body: string) => Promise<Reply>;

/** The HTTPS port of an operator's webhooks. No handshake works until it is given a certificate. */
export class WebhookServer<Shared> implements CertificateSink {
  readonly #server: Server;
  readonly #open = new Set<Promise<unknown>>();
  #pair: Pair | undefined;
  #failure = 'it is being made';
  #heldBytes = 0;
  #isDraining = false;

  constructor(
    private readonly endpoints: readonly Endpoint<Shared>[],
    private readonly review: Review<Shared>,
    private readonly instruments: Instruments,
  ) {
    const limits = { keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: REQUEST_TIMEOUT_MS };
    this.#server = createServer(limits, (request, response) => {
      const ended = new Promise((resolve) => response.on('close', resolve));
      this.#open.add(ended);
      void ended.then(() => this.#open.delete(ended));
      // Only reading can fail, and then the caller has gone.
      this.#handle(request, response).catch(() => response.destroy());
    });
  }

  /** Why it cannot answer, if it cannot. */
  get problem(): string | undefined {
    if (!this.#pair) return `the webhooks have no certificate: ${this.#failure}`;
    const hasExpired = this.#pair.expiresAt <= this.instruments.clock.now();
    return hasExpired ? 'the certificate of the webhooks has expired' : undefined;
  }

  async listen(port: number, address: string): Promise<void> {
    await once(this.#server.listen(port, address || undefined), 'listening').catch(
      (cause: unknown) => {
        throw new UsageError(`--webhook-port: ${messageOf(cause)}`, { cause });
      },
    );
    const { log } = this.instruments;
    this.#server.on('error', (error) => log.error(error, 'Cannot accept a call of a webhook'));
    log.info('Serving webhooks', { address: address || undefined, port });
  }

  use(pair: Pair): void {
    const { cert, key, expiresAt } = pair;
    if (cert === this.#pair?.cert) return;
    const { log, metrics } = this.instruments;
    // The server would keep parts of a pair that it refuses.
    createSecureContext({ cert, key });
    this.#server.setSecureContext({ cert, key });
    this.#pair = pair;
    const help = 'When the certificate that the webhooks serve expires.';
    metrics
      .gauge({ name: 'webhook_certificate_expiration_timestamp_seconds', help })
      .set(expiresAt / 1000);
    log.info('The webhooks have a new certificate', { expires: new Date(expiresAt).toISOString() });
  }

  fail(error: unknown): void {
    if (!this.#server.listening) return;
    this.#failure = messageOf(error);
    this.instruments.log.error(error, 'Cannot keep the certificate of the webhooks');
  }

  /** Goes on answering, but ends each connection with its next reply, so that callers move on. */
  drain(): void {
    this.#isDraining = true;
  }

  /** Takes no more requests, and answers those that it has. */
  async close(): Promise<void> {
    this.drain();
    const longestMs = Math.max(...this.endpoints.map((each) => each.timeoutSeconds)) * 1000;
    // Its callback would also wait for the spare connections that have never had a request.
    this.#server.close();
    const answered = async (): Promise<void> => {
      for (const ended of this.#open) await ended;
    };
    await waitAtMost(this.instruments.clock, longestMs, answered());
    this.#server.closeAllConnections();
  }

  async #handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = request.url?.split('?')[0];
    const endpoint = this.endpoints.find(({ name }) => `/${name}` === path);
    const { status, body } =
      endpoint && request.method === 'POST'
        ? await this.#answer(endpoint, request)
        : { status: 404, body: 'there is no such webhook' };
    response
      .writeHead(status, {
        'content-type': status === 200 ? 'application/json' : 'text/plain',
        ...((this.#isDraining || !request.complete) && { connection: 'close' }),
      })
      .end(body);
  }

  async #answer(endpoint: Endpoint<Shared>, request: IncomingMessage): Promise<Reply> {
    const limit = endpoint.type === 'convert' ? MAX_HELD_BYTES : MAX_ADMISSION_BYTES;
    const tooLarge = { status: 413, body: `a review may have at most ${limit / MIB} MiB` };
    if (Number(request.headers['content-length']) > limit) return tooLarge;
    const chunks: Buffer[] = [];
    let size = 0;
    try {
      for await (const chunk of request.iterator({ destroyOnReturn: false })) {
        const { length } = chunk as Buffer;
        chunks.push(chunk as Buffer);
        size += length;
        this.#heldBytes += length;
        if (size > limit) return tooLarge;
        if (this.#heldBytes > MAX_HELD_BYTES)
          return { status: 503, body: 'too many large reviews are open' };
      }
      return await this.review(endpoint, Buffer.concat(chunks.splice(0)).toString());
    } finally {
      this.#heldBytes -= size;
    }
  }
}
