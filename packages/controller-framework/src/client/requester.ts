import type { Histogram } from 'prom-client';
import { withTimeout } from '../support/signals.js';
import { stringifyJson } from '../values/stringify.js';
import type { Connection } from './connection.js';
import type { Credentials } from './credentials.js';
import { parseReply } from './json-scanner.js';
import { type Query, withQuery } from './paths.js';
import { type Rate, RateLimiter } from './rate-limiter.js';
import { readAll, refusalOf, type Reply, replyOf } from './reply.js';
import type { HttpResponse } from './transport.js';

// Just above the API server's own limit, so that its more telling error comes first.
const REQUEST_TIMEOUT_MS = 70_000;
const MAX_ATTEMPTS = 10;
const SIZE_BUCKETS = [6, 8, 9, 10, 12, 14, 16, 18, 20, 22, 24].map((power) => 2 ** power);

export interface ApiRequest {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly path: string;
  readonly query?: Query;
  readonly body?: unknown;
  readonly contentType?: string;
  readonly accept?: string;
  readonly signal: AbortSignal;
  /** Runs just before each attempt leaves, and stops it by throwing. */
  readonly beforeSend?: () => void;
}

interface Identity {
  readonly userAgent: string;
  readonly rate?: Rate;
  /** The kubeconfig's own, unless given. */
  readonly credentials?: Credentials;
}

/** Makes API requests as one identity, within its rate limit. */
export class Requester {
  readonly connection: Connection;
  readonly #identity: Identity;
  readonly #limiter: RateLimiter;
  readonly #throttled;
  readonly #sent;
  readonly #received;

  constructor(connection: Connection, identity: Identity) {
    const { clock, metrics } = connection.instruments;
    this.connection = connection;
    this.#identity = identity;
    this.#limiter = new RateLimiter(identity.rate ?? { perSecond: 0, burst: 0 }, clock);
    this.#throttled = metrics.histogram({
      name: 'rest_client_rate_limiter_duration_seconds',
      help: 'Time that requests waited for the client-side rate limit.',
      labelNames: ['verb', 'host'],
    });
    const sizes = (part: string): Histogram<'verb' | 'host'> =>
      metrics.histogram({
        name: `rest_client_${part}_size_bytes`,
        help: `The size of each ${part}'s body, but for watches.`,
        labelNames: ['verb', 'host'],
        buckets: SIZE_BUCKETS,
      });
    this.#sent = sizes('request');
    this.#received = sizes('response');
  }

  get userAgent(): string {
    return this.#identity.userAgent;
  }

  async json(request: ApiRequest): Promise<unknown> {
    return parseReply(String(await this.read(request, ({ bytes }) => readAll(bytes))));
  }

  /** Hands the reply's body to `consume`. Repeats only what the server certainly did not carry out. */
  async read<T>(request: ApiRequest, consume: (reply: Reply) => Promise<T>): Promise<T> {
    const { instruments, server } = this.connection;
    const labels = { verb: request.method, host: server.url.host };
    const text = bodyOf(request);
    const onEnd = (size: number): void => {
      this.#sent.observe(labels, Buffer.byteLength(text ?? ''));
      this.#received.observe(labels, size);
    };
    for (let attempt = 1; ; attempt++) {
      const waitedMs = await this.#limiter.take(request.signal);
      this.#throttled.observe(labels, waitedMs / 1000);
      // The check that stops a write after a restore of etcd must know of it.
      if (request.beforeSend) await this.connection.untilHeard();
      const outcome = await withTimeout(
        instruments.clock,
        REQUEST_TIMEOUT_MS,
        request.signal,
        async (signal) => {
          const response = await this.#send({ ...request, signal }, text);
          const { status, headers, body } = response;
          const reply = replyOf(response, onEnd);
          if (status >= 300) return { status, headers, refusal: await refusalOf(status, reply) };
          try {
            return { result: await consume(reply) };
          } catch (error) {
            // A body that is left unread would hold its stream for good.
            body.destroy();
            throw error;
          }
        },
      );
      if (outcome.status === undefined) return outcome.result;

      const { status, headers, refusal } = outcome;
      const refused = status === 429 || (status >= 500 && request.method === 'GET');
      const retryAfterMs = Number(headers['retry-after']) * 1000;
      if (refused && retryAfterMs >= 0 && attempt < MAX_ATTEMPTS) {
        await instruments.clock.sleep(retryAfterMs, request.signal);
      } else if (status !== 401 || attempt > 1) {
        throw refusal;
      }
    }
  }

  /** Resolves to the reply's body as it arrives. There is no time limit and no retry. */
  async stream(request: ApiRequest): Promise<Reply> {
    const response = await this.#send(request, bodyOf(request));
    if (response.status >= 300) throw await refusalOf(response.status, replyOf(response));
    return replyOf(response);
  }

  #send(
    { method, path, query, contentType, accept, signal, beforeSend }: ApiRequest,
    body: string | undefined,
  ): Promise<HttpResponse> {
    const { userAgent, credentials = this.connection.server.credentials } = this.#identity;
    return this.connection.send(credentials, {
      method,
      path: withQuery(path, query),
      headers: {
        'user-agent': userAgent,
        accept: accept ?? 'application/json',
        ...(body !== undefined && { 'content-type': contentType ?? 'application/json' }),
      },
      body,
      signal,
      beforeSend: () => beforeSend?.(),
    });
  }
}

function bodyOf({ body }: ApiRequest): string | undefined {
  return body === undefined ? undefined : stringifyJson(body);
}
