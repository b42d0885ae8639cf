import { once } from 'node:events';
import { type ClientHttp2Session, connect as connectHttp2 } from 'node:http2';
import { isIP } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { systemClock } from '../support/clock.js';
import { messageOf } from '../support/errors.js';
import { withTimeout } from '../support/signals.js';
import type { Channel } from './credentials.js';
import { ConnectionError } from './errors.js';
import { hostOf } from './proxy.js';

const CONNECT_TIMEOUT_MS = 10_000;
const PING_PERIOD_MS = 15_000;
/** For the ping that follows a request which went unanswered. */
const DOUBT_MS = 5000;
const WINDOW_BYTES = 4 * 1024 * 1024;

interface Member {
  readonly session: ClientHttp2Session;
  streams: number;
  /** It takes no new stream until it has answered a ping. */
  doubted: boolean;
}

export interface Lease {
  readonly session: ClientHttp2Session;
  readonly release: () => void;
  /** Says that the server left the request unanswered, so the connection may have gone silent. */
  readonly doubt: () => void;
}

/**
 * HTTP/2 connections to one server. It opens another when all are at the server's limit of
 * streams, because a request queued behind watches would wait for minutes.
 */
export class Http2Pool {
  readonly #url: URL;
  readonly #channel: Channel;
  readonly #closed = new AbortController();
  readonly #members = new Set<Member>();
  #connecting: Promise<void> | undefined;
  #refused = false;

  constructor(url: URL, channel: Channel) {
    this.#url = url;
    this.#channel = channel;
  }

  /** Room for one stream, or `undefined` if the server does not speak HTTP/2. */
  async acquire(): Promise<Lease | undefined> {
    while (!this.#refused) {
      for (const member of this.#members) {
        const { session } = member;
        if (session.closed || session.destroyed || member.doubted) continue;
        if (member.streams >= (session.remoteSettings.maxConcurrentStreams ?? 100)) continue;
        member.streams++;
        return { session, release: () => member.streams--, doubt: () => void doubt(member) };
      }
      await (this.#connecting ??= this.#connect().finally(() => (this.#connecting = undefined)));
    }
    return undefined;
  }

  async sound(): Promise<void> {
    await Promise.all([...this.#members].map(({ session }) => sound(session)));
  }

  /** Lets open streams finish. */
  drain(): void {
    for (const { session } of this.#members) session.close();
  }

  destroy(): void {
    this.#closed.abort();
    for (const { session } of this.#members) session.destroy();
  }

  #connect(): Promise<void> {
    return withTimeout(systemClock, CONNECT_TIMEOUT_MS, this.#closed.signal, async (signal) => {
      const host = hostOf(this.#url);
      const { tls } = this.#channel;
      const socket = connectTls({
        ...tls,
        host,
        port: Number(this.#url.port || 443),
        servername: tls.servername ?? (isIP(host) ? undefined : host),
        ALPNProtocols: ['h2', 'http/1.1'],
      });
      try {
        await once(socket, 'secureConnect', { signal });
        this.#refused = socket.alpnProtocol !== 'h2';
        if (this.#refused) return void socket.destroy();
        const session = connectHttp2(this.#url.origin, {
          createConnection: () => socket.setNoDelay(),
          settings: { initialWindowSize: WINDOW_BYTES, enablePush: false },
          maxSessionMemory: 1024,
        });
        // Its streams report the failure.
        session.on('error', () => undefined);
        await once(session, 'remoteSettings', { signal });
        session.setLocalWindowSize(4 * WINDOW_BYTES);
        this.#keep(session);
      } catch (error) {
        socket.destroy();
        const cause: unknown = signal.aborted ? signal.reason : error;
        throw new ConnectionError(messageOf(cause), { cause });
      }
    });
  }

  // A peer that vanished without a reset is noticed only by asking it.
  #keep(session: ClientHttp2Session): void {
    const member = { session, streams: 0, doubted: false };
    let unanswered = 0;
    const pinger = setInterval(() => {
      if (unanswered++ >= 2) giveUp(session);
      else if (!session.destroyed) session.ping((error) => error ?? (unanswered = 0));
    }, PING_PERIOD_MS).unref();
    this.#members.add(member);
    session.once('close', () => {
      clearInterval(pinger);
      this.#members.delete(member);
    });
  }
}

async function doubt(member: Member): Promise<void> {
  if (member.doubted) return;
  member.doubted = true;
  await sound(member.session);
  member.doubted = false;
}

/** Resolves once the session has answered a ping, or is closed. */
function sound(session: ClientHttp2Session): Promise<void> {
  if (session.closed || session.destroyed) return Promise.resolve();
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(patience);
      session.off('close', end);
      resolve();
    };
    const patience = setTimeout(() => giveUp(session), DOUBT_MS).unref();
    session.once('close', end).ping((error) => {
      if (!error) end();
    });
  });
}

function giveUp(session: ClientHttp2Session): void {
  // Node sends no ping after a GOAWAY, so that silence says nothing of the server.
  if (session.closed) session.destroy(new Error('the server has retired the connection'));
  else session.destroy(new ConnectionError('the server stopped answering pings'));
}
