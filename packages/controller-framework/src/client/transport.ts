import { Agent as HttpAgent, type IncomingHttpHeaders, request as requestHttp } from 'node:http';
import { constants } from 'node:http2';
import { Agent as HttpsAgent, request as requestHttps } from 'node:https';
import type { Readable } from 'node:stream';
import type { Channel, Headers } from './credentials.js';
import { Http2Pool, type Lease } from './http2-pool.js';

/** A server that says GOAWAY refuses the streams that were on their way, and has begun none. */
const MAX_REFUSALS = 8;
/** A request that is given up sooner says nothing of its connection. */
const SUSPICIOUS_WAIT_MS = 1000;

class RefusedStream extends Error {}

export interface HttpRequest {
  readonly method: string;
  readonly path: string;
  readonly headers: Headers;
  readonly body?: string;
  /** Aborting it ends the request and the response's body. */
  readonly signal: AbortSignal;
  /** Runs when nothing is left to wait for, and stops the request by throwing. */
  readonly beforeSend: () => void;
}

export interface HttpResponse {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Readable;
}

/** Sends requests over one channel: on HTTP/2, or HTTP/1.1 where a proxy or the server needs it. */
export class Transport {
  readonly #url: URL;
  readonly #prefix: string;
  readonly #channel: Channel;
  readonly #pool: Http2Pool | undefined;
  readonly #agent: HttpAgent;

  constructor(url: URL, channel: Channel) {
    const secure = url.protocol === 'https:';
    this.#url = url;
    this.#prefix = url.pathname.replace(/\/$/, '');
    this.#channel = channel;
    this.#pool = secure && !channel.proxyAgent ? new Http2Pool(url, channel) : undefined;
    this.#agent = channel.proxyAgent ?? new (secure ? HttpsAgent : HttpAgent)({ keepAlive: true });
  }

  async send(request: HttpRequest): Promise<HttpResponse> {
    for (let refusals = 0; ; refusals++) {
      try {
        return await this.#sendOnce(request);
      } catch (error) {
        if (!(error instanceof RefusedStream) || refusals === MAX_REFUSALS) throw error;
      }
    }
  }

  /** Resolves once each HTTP/2 connection has answered a ping, or has been closed. */
  async sound(): Promise<void> {
    await this.#pool?.sound();
  }

  /** Closes each connection once its requests have finished. */
  drain(): void {
    this.#pool?.drain();
  }

  destroy(): void {
    this.#pool?.destroy();
    // Other transports share a proxy's agent.
    if (!this.#channel.proxyAgent) this.#agent.destroy();
  }

  async #sendOnce(request: HttpRequest): Promise<HttpResponse> {
    const lease = await this.#pool?.acquire();
    let response: Promise<HttpResponse>;
    try {
      request.signal.throwIfAborted();
      request.beforeSend();
      response = lease ? this.#sendHttp2(lease, request) : this.#sendHttp1(request);
    } catch (error) {
      lease?.release();
      throw error;
    }
    return response;
  }

  #sendHttp2(
    { session, release, doubt }: Lease,
    { method, path, headers, body, signal }: HttpRequest,
  ): Promise<HttpResponse> {
    // Left to itself, Node ends a DELETE before its body, and the preconditions are lost.
    const stream = session.request(
      { ...headers, ':method': method, ':path': this.#prefix + path },
      { endStream: body === undefined },
    );
    let waitingSince: number | undefined = performance.now();
    const abort = (): void => {
      if (performance.now() - (waitingSince ?? Infinity) > SUSPICIOUS_WAIT_MS) doubt();
      stream.close(constants.NGHTTP2_CANCEL);
    };
    signal.addEventListener('abort', abort);
    if (body !== undefined) stream.end(body);
    return new Promise((resolve, reject) => {
      const fail = (error: Error): void =>
        reject(
          stream.rstCode === constants.NGHTTP2_REFUSED_STREAM
            ? new RefusedStream(error.message)
            : error,
        );
      stream.on('response', (reply) => {
        waitingSince = undefined;
        resolve({ status: Number(reply[':status']), headers: reply, body: stream });
      });
      stream.on('error', fail);
      stream.on('close', () => {
        release();
        signal.removeEventListener('abort', abort);
        if (waitingSince !== undefined) fail(new Error('the connection closed before a reply'));
      });
    });
  }

  #sendHttp1({ method, path, headers, body, signal }: HttpRequest): Promise<HttpResponse> {
    const send = this.#url.protocol === 'https:' ? requestHttps : requestHttp;
    const options = {
      ...this.#channel.tls,
      method,
      path: this.#prefix + path,
      // Without a length, Node sends the body of a DELETE unframed.
      headers: { ...headers, 'content-length': Buffer.byteLength(body ?? '') },
      agent: this.#agent,
      signal,
    };
    return new Promise((resolve, reject) => {
      send(this.#url, options, (reply) =>
        resolve({ status: reply.statusCode ?? 0, headers: reply.headers, body: reply }),
      )
        .on('error', reject)
        .end(body);
    });
  }
}
