import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { MessagePort } from 'node:worker_threads';
import type { Channel, Headers } from '../client/credentials.js';
import type { Lease } from '../kinds/cluster.js';
import type { Pulse } from '../manager/watchdog.js';

export interface DeputyData {
  readonly url: string;
  readonly identity: string;
  readonly renewDeadlineMs: number;
  readonly retryMs: number;
  /** Its one element is when the leader must stop writing, in milliseconds on its clock. */
  readonly leadsUntil: BigInt64Array;
  /** What `process.hrtime` showed, in milliseconds, when that clock was at zero. */
  readonly origin: number;
}

/** Sent after each of the main thread's own renewals. */
export interface Mandate extends Pick<Channel, 'tls' | 'proxyUrl'> {
  readonly headers: Headers;
}

/** A `Job` that renews the Lease while the main thread is stalled, and gives it up if that lasts. */
export function deputize(port: MessagePort, data: DeputyData & Pulse): void {
  const { identity, renewDeadlineMs, retryMs, leadsUntil, stalledMs, tickMs, limitMs } = data;
  const events = process.getBuiltinModule('node:events');
  const url = new URL(data.url);
  const overdueWithMs = ((renewDeadlineMs - retryMs) * 3) / 4;
  let latest: { readonly mandate: Mandate; readonly at: number } | undefined;

  const deputy = {
    now(): number {
      return Number(process.hrtime.bigint()) / 1e6 - data.origin;
    },

    async step({ mandate, at }: NonNullable<typeof latest>): Promise<void> {
      const [startedAt, until] = [this.now(), Atomics.load(leadsUntil, 0)];
      const [remainingMs, stalled] = [Number(until) - startedAt, Atomics.load(stalledMs, 0)];
      if (remainingMs <= 0 || stalled <= 2 * tickMs) return;
      if (stalled >= limitMs) {
        Atomics.store(leadsUntil, 0, 0n);
        await this.write(mandate, retryMs, { holderIdentity: '', leaseDurationSeconds: 1 });
      } else if (remainingMs < overdueWithMs && startedAt - at < limitMs) {
        const renewed = await this.write(mandate, Math.min(remainingMs, renewDeadlineMs / 2), {});
        const next = renewed ? BigInt(Math.floor(startedAt + renewDeadlineMs)) : 0n;
        // The main thread may have woken, and stopped leading.
        Atomics.compareExchange(leadsUntil, 0, until, next);
      }
    },

    /** Resolves to whether the Lease was ours. */
    async write(mandate: Mandate, timeoutMs: number, terms: Lease['spec']): Promise<boolean> {
      const signal = AbortSignal.timeout(Math.ceil(timeoutMs));
      const lease = await this.send(mandate, signal);
      if (lease.spec.holderIdentity !== identity) return false;
      const renewTime = new Date().toISOString().replace('Z', '000Z');
      await this.send(mandate, signal, { ...lease, spec: { ...lease.spec, ...terms, renewTime } });
      return true;
    },

    async send({ tls, headers, proxyUrl }: Mandate, signal: AbortSignal, body?: Lease) {
      const options = {
        ...tls,
        socket: proxyUrl && (await this.tunnel(new URL(proxyUrl), signal)),
        method: body ? 'PUT' : 'GET',
        headers: { ...headers, 'content-type': 'application/json' },
        agent: false,
        signal,
      };
      const request = this.clientFor(url).request(url, options);
      request.on('error', () => undefined).end(body && JSON.stringify(body));
      const [reply] = (await events.once(request, 'response')) as [IncomingMessage];
      const text = await process.getBuiltinModule('node:stream/consumers').text(reply);
      if (reply.statusCode !== 200) throw new Error(`the API server answered ${reply.statusCode}`);
      return JSON.parse(text) as Lease;
    },

    async tunnel(proxy: URL, signal: AbortSignal): Promise<Socket> {
      const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`));
      const request = this.clientFor(proxy).request(proxy.origin, {
        method: 'CONNECT',
        path: `${url.hostname}:${url.port || 443}`,
        headers: proxy.username
          ? { 'proxy-authorization': `Basic ${login.toString('base64')}` }
          : {},
        agent: false,
        signal,
      });
      return ((await events.once(request.end(), 'connect')) as [unknown, Socket])[1];
    },

    clientFor({ protocol }: URL) {
      return protocol === 'https:'
        ? process.getBuiltinModule('node:https')
        : process.getBuiltinModule('node:http');
    },
  };

  let working: Promise<unknown> | undefined;
  port.on('message', (mandate: Mandate) => (latest = { mandate, at: deputy.now() }));
  setInterval(() => {
    if (working || !latest) return;
    working = deputy
      .step(latest)
      .catch((error: unknown) => port.postMessage(String(error)))
      .finally(() => (working = undefined));
  }, tickMs);
}
