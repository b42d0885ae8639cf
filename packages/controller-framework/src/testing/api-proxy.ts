import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type IncomingMessage, STATUS_CODES } from 'node:http';
import {
  createSecureServer,
  type Http2ServerRequest,
  type Http2ServerResponse,
  type ServerHttp2Session,
} from 'node:http2';
import { Agent, request as requestHttps } from 'node:https';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { Cancel } from '../support/clock.js';
import { stringifyJson } from '../values/stringify.js';
import { describeRequest, type ProxiedRequest } from './api-request.js';
import type { TestCluster } from './cluster.js';

const HOP_HEADERS = /^(:.*|host|connection|keep-alive|transfer-encoding)$/;

/**
 * `lose-reply` lets the API server carry the request out, and `drop` does not: both then cut the
 * caller off. `hang` never answers. `{ status }` refuses, and `{ json }` or `{ text }` answers
 * in its place.
 */
export type Fault =
  | 'lose-reply'
  | 'drop'
  | 'hang'
  | { readonly status: number }
  | { readonly json: unknown }
  | { readonly text: string };

/** Decides a request's fault, or lets it pass. It may take its time, to delay the request. */
export type Interceptor = (
  request: ProxiedRequest,
) => Fault | undefined | Promise<Fault | undefined>;

/**
 * A way to the API server that records requests and can inject faults. Only clients that use
 * `kubeconfigFor` or `url` pass it.
 */
export interface ApiProxy {
  readonly url: string;
  /** Every request so far, in order of arrival. */
  readonly requests: ProxiedRequest[];
  /** A kubeconfig that leads through the proxy: the administrator's unless given. */
  kubeconfigFor(user?: string): string;
  intercept(interceptor: Interceptor): Cancel;
  /** Holds back the events of a resource's watches, or of all, open and new, until cancelled. */
  holdWatches(resource?: string): Cancel;
  /** Breaks the open watches of one resource, or all. */
  cutWatches(resource?: string): void;
  /** Sends GOAWAY on each HTTP/2 connection. */
  retireConnections(): void;
  /** The connections that are open stay so, and nothing more is read from them or written. */
  silenceConnections(): void;
}

interface OpenWatch {
  readonly resource: string;
  /** Absent until the API server has answered. */
  source?: IncomingMessage;
  readonly cut: () => void;
}

/** Stands between a program and the cluster's API server, to record requests and inject faults. */
export async function startApiProxy(cluster: TestCluster): Promise<ApiProxy> {
  const [cert, key] = [
    readFileSync(cluster.caFile),
    readFileSync(join(cluster.folder, 'apiserver.key')),
  ];
  const agent = new Agent({ keepAlive: true, ca: cert });
  const requests: ProxiedRequest[] = [];
  const interceptors = new Set<Interceptor>();
  const holds = new Set<{ readonly resource?: string }>();
  const watches = new Set<OpenWatch>();
  const applyHolds = (): void => {
    for (const { resource, source } of watches) {
      if ([...holds].some((hold) => (hold.resource ?? resource) === resource)) source?.pause();
      else source?.resume();
    }
  };

  const handle = async (
    incoming: Http2ServerRequest,
    response: Http2ServerResponse,
  ): Promise<void> => {
    const { method, headers } = incoming;
    const body = await buffer(incoming);
    const request = describeRequest(
      method,
      new URL(incoming.url, cluster.url),
      headers['user-agent'] ?? '',
      body.toString(),
    );
    const cut = (): void => void response.destroy(new Error('cut by the proxy'));
    requests.push(request);
    let fault: Fault | undefined;
    for (const interceptor of [...interceptors]) fault ??= await interceptor(request);
    if (fault === 'drop') cut();
    if (typeof fault === 'object') answer(response, fault);
    if (fault && fault !== 'lose-reply') return;

    const outgoing = requestHttps(request.url, {
      method,
      headers: { ...endToEnd(headers), 'content-length': body.length },
      agent,
    })
      .on('error', cut)
      .end(body);
    const watch: OpenWatch = { resource: request.resource, cut };
    if (request.verb === 'watch') watches.add(watch);
    response.on('close', () => {
      if (watches.delete(watch) && !watch.source?.complete) outgoing.destroy();
    });
    const [source] = (await once(outgoing, 'response')) as [IncomingMessage];
    source.on('error', cut);
    if (fault === 'lose-reply') return void source.resume().on('end', cut);
    response.writeHead(source.statusCode ?? 502, endToEnd(source.headers));
    watch.source = source
      .on('data', (chunk: Buffer) => response.write(chunk))
      .on('end', () => response.end());
    applyHolds();
  };

  const sockets = new Set<Socket>();
  const sessions = new Set<ServerHttp2Session>();
  const server = createSecureServer({ cert, key, allowHTTP1: true }, (incoming, response) => {
    response.on('error', () => undefined);
    handle(incoming, response).catch((error: unknown) => response.destroy(error as Error));
  }).on('session', (session) => sessions.add(session.on('close', () => sessions.delete(session))));
  // TLS takes a socket over, so only a relay before it can go silent.
  const relay = createServer({ noDelay: true }, (near) => {
    const far = connect({ host: '127.0.0.1', port: portOf(server), noDelay: true });
    for (const socket of [near, far])
      sockets.add(
        socket
          .on('error', () => undefined)
          .on('close', () => {
            sockets.delete(socket);
            (socket === near ? far : near).destroy();
          }),
      );
    near.pipe(far).pipe(near);
  });
  for (const each of [server, relay]) await once(each.listen(0, '127.0.0.1'), 'listening');
  cluster.onStop(() => {
    for (const each of [server, relay]) each.close();
    for (const socket of sockets) socket.destroy();
    agent.destroy();
  });

  const url = `https://127.0.0.1:${portOf(relay)}`;
  return {
    url,
    requests,
    kubeconfigFor: (user = 'admin') => cluster.kubeconfigFor(user, url),
    intercept(interceptor) {
      interceptors.add(interceptor);
      return () => interceptors.delete(interceptor);
    },
    holdWatches(resource) {
      const hold = { resource };
      holds.add(hold);
      applyHolds();
      return () => {
        holds.delete(hold);
        applyHolds();
      };
    },
    cutWatches(resource) {
      for (const watch of watches) if ((resource ?? watch.resource) === watch.resource) watch.cut();
    },
    retireConnections() {
      for (const session of sessions) session.close();
    },
    silenceConnections() {
      for (const socket of sockets) socket.unpipe();
    },
  };
}

function portOf(server: Server): number {
  return (server.address() as AddressInfo).port;
}

function answer(response: Http2ServerResponse, fault: Exclude<Fault, string>): void {
  const code = 'status' in fault ? fault.status : 200;
  const reason = code === 500 ? 'InternalError' : STATUS_CODES[code]?.replaceAll(' ', '');
  const body =
    'json' in fault
      ? fault.json
      : {
          apiVersion: 'v1',
          kind: 'Status',
          status: 'Failure',
          code,
          reason,
          message: `injected ${code}`,
        };
  response
    .writeHead(code, {
      'content-type': 'application/json',
      ...(code === 429 && { 'retry-after': '1' }),
    })
    .end('text' in fault ? fault.text : `${stringifyJson(body)}\n`);
}

function endToEnd(headers: IncomingMessage['headers']): IncomingMessage['headers'] {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_HEADERS.test(name)));
}
