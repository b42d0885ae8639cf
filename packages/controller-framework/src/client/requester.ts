import type { Readable } from 'node:stream';
import { messageOf } from '../support/errors.js';
import { withTimeout } from '../support/signals.js';
import { parseJson, stringifyJson } from '../values/json.js';
import type { Connection } from './connection.js';
import type { Credentials } from './credentials.js';
import { ApiError, TransportError } from './errors.js';
import { type Query, withQuery } from './paths.js';
import { type Rate, RateLimiter } from './rate-limiter.js';
import type { HttpResponse } from './transport.js';

// Just above the API server's own limit, so that its more telling error comes first.
const REQUEST_TIMEOUT_MS = 70_000;
const MAX_ATTEMPTS = 10;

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
  }

  async json(request: ApiRequest): Promise<unknown> {
    return parseReply(await this.text(request));
  }

  /** Resolves to the reply's body. Repeats only what the server certainly did not carry out. */
  async text(request: ApiRequest): Promise<string> {
    const { instruments, server } = this.connection;
    for (let attempt = 1; ; attempt++) {
      const waitedMs = await this.#limiter.take(request.signal);
      this.#throttled.observe({ verb: request.method, host: server.url.host }, waitedMs / 1000);
      const { status, headers, text } = await withTimeout(
        instruments.clock,
        REQUEST_TIMEOUT_MS,
        request.signal,
        async (signal) => {
          const response = await this.#send({ ...request, signal });
          return { ...response, text: await readText(response.body) };
        },
      );
      if (status < 300) return text;

      const refused = status === 429 || (status >= 500 && request.method === 'GET');
      const retryAfterMs = Number(headers['retry-after']) * 1000;
      if (refused && retryAfterMs >= 0 && attempt < MAX_ATTEMPTS) {
        await instruments.clock.sleep(retryAfterMs, request.signal);
      } else if (status !== 401 || attempt > 1) {
        throw ApiError.fromResponse(status, text);
      }
    }
  }

  /** Resolves to the reply's body as it arrives. There is no time limit and no retry. */
  async stream(request: ApiRequest): Promise<Readable> {
    const { status, body } = await this.#send(request);
    if (status >= 300) throw ApiError.fromResponse(status, await readText(body));
    return body.setEncoding('utf8');
  }

  #send({
    method,
    path,
    query,
    body,
    contentType,
    accept,
    signal,
    beforeSend,
  }: ApiRequest): Promise<HttpResponse> {
    const { userAgent, credentials = this.connection.server.credentials } = this.#identity;
    return this.connection.send(credentials, {
      method,
      path: withQuery(path, query),
      headers: {
        'user-agent': userAgent,
        accept: accept ?? 'application/json',
        ...(body !== undefined && { 'content-type': contentType ?? 'application/json' }),
      },
      body: body === undefined ? undefined : stringifyJson(body),
      signal,
      beforeSend: () => beforeSend?.(),
    });
  }
}

function readText(body: Readable): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    const fail = (cause?: Error): void => {
      if (!body.readableEnded)
        reject(
          new TransportError(`the reply was cut off${cause ? `: ${messageOf(cause)}` : ''}`, {
            cause,
          }),
        );
    };
    if (body.destroyed) fail();
    body.on('data', (chunk: Buffer) => chunks.push(chunk));
    body.on('end', () => resolve(Buffer.concat(chunks).toString()));
    body.on('error', fail).on('close', fail);
  });
}

export function parseReply(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    // The parser's message would quote the reply, which can hold a secret.
    throw new TransportError('the reply was cut off, or is not JSON');
  }
}
