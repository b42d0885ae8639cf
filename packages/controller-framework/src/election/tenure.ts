import type { MessagePort } from 'node:worker_threads';
import { objectPath } from '../client/paths.js';
import type { Requester } from '../client/requester.js';
import { Lease } from '../kinds/cluster.js';
import type { ElectionSettings } from './election-flags.js';
import { type DeputyData, deputize, type Mandate } from './deputy.js';
import type { Watchdog } from '../manager/watchdog.js';

/** How long this process may go on writing. A deputy extends that while the event loop is stalled. */
export class Tenure {
  readonly #requester: Requester;
  readonly #leadsUntil = new BigInt64Array(new SharedArrayBuffer(BigInt64Array.BYTES_PER_ELEMENT));
  readonly #deputy: MessagePort;

  constructor(
    requester: Requester,
    { lease, renewDeadlineMs, retryMs }: ElectionSettings,
    identity: string,
    watchdog: Watchdog,
  ) {
    const { server, instruments } = requester.connection;
    this.#requester = requester;
    this.#deputy = watchdog
      .run<DeputyData>(deputize, {
        url: server.url.origin + server.url.pathname.replace(/\/$/, '') + objectPath(Lease, lease),
        identity,
        renewDeadlineMs,
        retryMs,
        leadsUntil: this.#leadsUntil,
        origin: Number(process.hrtime.bigint()) / 1e6 - instruments.clock.monotonic(),
      })
      .on('message', (cause) => instruments.log.error(cause, 'Cannot renew the Lease in a stall'));
  }

  /** Is zero or less unless this process leads. */
  get remainingMs(): number {
    const { clock } = this.#requester.connection.instruments;
    return Number(Atomics.load(this.#leadsUntil, 0)) - clock.monotonic();
  }

  async extendTo(deadline: number): Promise<void> {
    const until = BigInt(Math.floor(deadline));
    if (until > Atomics.load(this.#leadsUntil, 0)) Atomics.store(this.#leadsUntil, 0, until);
    const { channel, headers } = await this.#requester.connection.server.credentials.current();
    this.#deputy.postMessage({
      tls: channel.tls,
      proxyUrl: channel.proxyUrl,
      headers: { ...headers, 'user-agent': this.#requester.userAgent },
    } satisfies Mandate);
  }

  end(): void {
    Atomics.store(this.#leadsUntil, 0, 0n);
  }
}
