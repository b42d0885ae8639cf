import type { IncomingMessage, ServerResponse } from 'node:http';
import type { DetailedPeerCertificate, SecureContextOptions } from 'node:tls';
import type { MessagePort } from 'node:worker_threads';
import type { Pulse } from '../manager/watchdog.js';
import type { Reply } from './routes.js';

/** A request, as far as the answer depends on it. */
export interface Visit {
  readonly method: string;
  readonly url: string;
  readonly headers: IncomingMessage['headersDistinct'];
  /** Empty if it is longer than any that we take. */
  readonly body: string;
  readonly remoteAddress?: string;
  /** The certificates that the caller showed. */
  readonly peer: Partial<DetailedPeerCertificate> | null;
  /** OpenSSL's verdict on them. */
  readonly authorized: boolean;
}

export interface ListenerData {
  readonly port: number;
  readonly address: string;
  /** Without this it serves plain HTTP. */
  readonly tls?: SecureContextOptions;
  readonly hasNamedCertificates: boolean;
  /** The liveness probes that are open to all. */
  readonly probes: readonly string[];
}

/** A visit is answered with a `Reply`, and a host with the options of its certificate, if it has one. */
export type Question = { readonly visit: Visit } | { readonly host: string };
export type FromListener =
  | (Question & { readonly id: number })
  /** The first message. */
  | { readonly listenError: string | undefined };
export type ToListener =
  { readonly id: number; readonly answer: unknown } | { readonly tls: SecureContextOptions };

/**
 * A `Job` that accepts requests and hands them to the main thread. While that is stalled, it
 * answers the liveness probes itself, up to the limit of a stall.
 */
export function listen(channel: MessagePort, data: ListenerData & Pulse): void {
  const { stalledMs, tickMs, limitMs } = data;
  const tls = process.getBuiltinModule('node:tls');
  const waiting = new Map<number, (answer: never) => void>();
  const maxBodyLength = 100;
  let asked = 0;

  const listener = {
    ask<Answer>(question: Question): Promise<Answer> {
      channel.postMessage({ ...question, id: ++asked } satisfies FromListener);
      return new Promise((resolve) => waiting.set(asked, resolve));
    },

    async replyTo(request: IncomingMessage) {
      const { method = '', url = '', headersDistinct: headers, socket } = request;
      const secure = socket instanceof tls.TLSSocket ? socket : undefined;
      const peer = secure?.getPeerCertificate(true) ?? null;
      const visit = { method, url, headers, peer, remoteAddress: socket.remoteAddress };
      const body = method === 'PUT' ? await this.bodyOf(request) : '';
      const reply = this.ask<Reply>({
        visit: { ...visit, body, authorized: secure?.authorized ?? false },
      });
      return data.probes.includes(url.split('?')[0] ?? '') ? this.unlessStalled(reply) : reply;
    },

    async respond(request: IncomingMessage, response: ServerResponse) {
      const {
        status,
        body,
        contentType = 'text/plain; charset=utf-8',
      } = await this.replyTo(request);
      response.writeHead(status, { 'content-type': contentType }).end(body);
    },

    // The caller is not yet known, so little is kept of what it sends.
    bodyOf(request: IncomingMessage): Promise<string> {
      let body = '';
      return new Promise((resolve) => {
        request.setEncoding('utf8').on('close', () => resolve(request.complete ? body : ''));
        request.on('data', (chunk: string) => {
          if (body.length + chunk.length > maxBodyLength) resolve('');
          else body += chunk;
        });
      });
    },

    unlessStalled(reply: Promise<Reply>): Promise<Reply> {
      let timer: NodeJS.Timeout;
      const standIn = new Promise<Reply>((resolve) => {
        timer = setInterval(() => {
          const stalled = Atomics.load(stalledMs, 0);
          if (stalled >= limitMs) resolve({ status: 500, body: '[-]event-loop failed\n' });
          else if (stalled > tickMs) resolve({ status: 200, body: 'ok' });
        }, tickMs);
      });
      return Promise.race([reply, standIn]).finally(() => clearInterval(timer));
    },
  };

  const secured =
    data.tls &&
    process.getBuiltinModule('node:https').createServer({
      ...data.tls,
      requestCert: true,
      rejectUnauthorized: false,
      SNICallback(host, use) {
        Promise.resolve(
          data.hasNamedCertificates && listener.ask<SecureContextOptions | undefined>({ host }),
        )
          .then((options) => (options ? tls.createSecureContext(options) : undefined))
          .then((context) => use(null, context), use);
      },
    });
  const server = secured ?? process.getBuiltinModule('node:http').createServer();
  server.on(
    'request',
    (request: IncomingMessage, response: ServerResponse) =>
      void listener.respond(request, response),
  );
  channel.on('message', (message: ToListener) => {
    if ('tls' in message) return secured?.setSecureContext(message.tls);
    waiting.get(message.id)?.(message.answer as never);
    waiting.delete(message.id);
  });
  server
    .on('error', ({ message }) => channel.postMessage({ listenError: message }))
    .listen(data.port, data.address || undefined, () =>
      channel.postMessage({ listenError: undefined }),
    );
}
