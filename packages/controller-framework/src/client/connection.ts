import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf } from '../support/errors.js';
import type { Instruments } from '../support/instruments.js';
import { Pauses } from '../support/pauses.js';
import { RecentMap } from '../support/recent-map.js';
import type { Channel, Credentials } from './credentials.js';
import { TransportError } from './errors.js';
import type { ApiServer } from './kubeconfig.js';
import { ServedVersions } from './served-versions.js';
import { type HttpRequest, type HttpResponse, Transport } from './transport.js';

const LATENCY_BUCKETS = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60];
const REMEMBERED_WARNINGS = 2000;

/** All of a process's traffic to one API server, under any number of identities. */
export class Connection {
  readonly server: ApiServer;
  readonly instruments: Instruments;
  readonly pauses: Pauses;
  readonly versions = new ServedVersions();
  readonly #transports = new Map<Channel, Transport>();
  readonly #lastChannel = new WeakMap<Credentials, Channel>();
  readonly #warnings = new RecentMap<string, true>(REMEMBERED_WARNINGS);
  readonly #requests;
  readonly #latency;
  #heardAt = 0;
  #hearing: Promise<void> | undefined;

  constructor(server: ApiServer, instruments: Instruments) {
    this.server = server;
    this.instruments = instruments;
    this.pauses = new Pauses(instruments.clock);
    this.#requests = instruments.metrics.counter({
      name: 'rest_client_requests_total',
      help: 'Requests to the API server, by result.',
      labelNames: ['code', 'method', 'host'],
    });
    this.#latency = instruments.metrics.histogram({
      name: 'rest_client_request_duration_seconds',
      help: 'Time until the API server began its reply.',
      labelNames: ['verb', 'host'],
      buckets: LATENCY_BUCKETS,
    });
  }

  /** Sends once. Any failure after the request has left is a `TransportError`. */
  async send(credentials: Credentials, request: HttpRequest): Promise<HttpResponse> {
    const { clock, log } = this.instruments;
    const { method, path, signal } = request;
    const { host, origin } = this.server.url;
    const proof = await credentials.current();
    const started = clock.monotonic();
    let veto: unknown;
    try {
      const response = await this.#transportFor(credentials, proof.channel).send({
        ...request,
        headers: { ...proof.headers, ...request.headers },
        beforeSend() {
          try {
            request.beforeSend();
          } catch (error) {
            throw (veto = error);
          }
        },
      });
      if (response.status === 401) credentials.reject(proof);
      this.#requests.inc({ code: response.status, method, host });
      this.#latency.observe({ verb: method, host }, (clock.monotonic() - started) / 1000);
      log.verbose(6, 'Response', { verb: method, path, status: response.status });
      this.#logWarnings(response.headers.warning);
      return response;
    } catch (error) {
      if (error === veto) throw error;
      this.#requests.inc({ code: '<error>', method, host });
      const cause: unknown = signal.aborted ? signal.reason : error;
      throw new TransportError(`cannot reach the API server at ${origin}: ${messageOf(cause)}`, {
        cause,
      });
    }
  }

  /**
   * A process that wakes runs its timers before it reads its sockets. This resolves once the watches
   * have heard what became of their connections meanwhile, or is `undefined` if there was no pause.
   */
  untilHeard(): Promise<void> | undefined {
    if (!this.pauses.anySince(this.#heardAt)) return undefined;
    return (this.#hearing ??= this.#hear().finally(() => (this.#hearing = undefined)));
  }

  async #hear(): Promise<void> {
    this.pauses.noteRunning();
    await nextTurn();
    const askedAt = this.instruments.clock.monotonic();
    await Promise.all([...this.#transports.values()].map((transport) => transport.sound()));
    await nextTurn();
    this.#heardAt = askedAt;
  }

  close(): void {
    for (const transport of this.#transports.values()) transport.destroy();
  }

  /** Each is `299 - "text"`, and Node has joined them with commas. */
  #logWarnings(header = ''): void {
    for (const [, quoted = ''] of header.matchAll(/299 \S+ "((?:[^"\\]|\\.)*)"/g)) {
      const warning = quoted.replace(/\\(.)/g, '$1');
      if (this.#warnings.get(warning)) continue;
      this.#warnings.set(warning, true);
      this.instruments.log.info('The API server warns', { warning });
    }
  }

  #transportFor(credentials: Credentials, channel: Channel): Transport {
    const previous = this.#lastChannel.get(credentials);
    if (previous !== channel) {
      if (previous) this.#transports.get(previous)?.drain();
      this.#lastChannel.set(credentials, channel);
    }
    let transport = this.#transports.get(channel);
    if (!transport)
      this.#transports.set(channel, (transport = new Transport(this.server.url, channel)));
    return transport;
  }
}
