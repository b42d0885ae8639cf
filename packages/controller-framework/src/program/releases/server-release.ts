import { Connection } from '../../client/connection.js';
import { ApiError, TransportError } from '../../client/errors.js';
import { Requester } from '../../client/requester.js';
import { messageOf } from '../../support/errors.js';
import { withTimeout } from '../../support/signals.js';
import { type Release, releaseIn } from './release.js';
import { Sightings } from './sightings.js';

/** Behind a load balancer, one connection shows one server. */
const FIRST_SAMPLES = 5;
const TIMEOUT_MS = 10_000;
const SETTLED_MS = 10_000;
const UNSETTLED_MS = 500;

/** Asks the API servers for their release, for as long as a program runs. */
export class ServerRelease {
  /** Set until some server has answered, even if only to refuse. */
  problem: string | undefined = 'it is being read';
  readonly #sightings = new Sightings();

  constructor(
    private readonly connection: Connection,
    private readonly userAgent: string,
  ) {}

  get release(): Release | undefined {
    return this.#sightings.oldest;
  }

  /** Asks once, or several times at once if nothing is known yet. It never rejects. */
  async ask(signal: AbortSignal): Promise<void> {
    const length = this.problem === undefined ? 1 : FIRST_SAMPLES;
    const replies = await Promise.allSettled(Array.from({ length }, () => this.#read(signal)));
    const answers = replies.filter((reply) => reply.status === 'fulfilled');
    for (const { value } of answers) if (value !== undefined) this.#sightings.add(value);
    const [first] = replies;
    if (answers.length > 0) this.problem = undefined;
    else if (this.problem !== undefined && first?.status === 'rejected' && !signal.aborted) {
      this.problem = messageOf(first.reason);
      this.connection.instruments.log.error(first.reason, "Cannot read the API server's version");
    }
  }

  /** Asks again and again, and calls `onAnswer` each time, until the signal aborts. */
  async follow(signal: AbortSignal, onAnswer: () => void): Promise<void> {
    const { clock } = this.connection.instruments;
    while (!signal.aborted) {
      if (this.problem === undefined) onAnswer();
      const isSettled = this.problem === undefined && !this.#sightings.isRising;
      await clock.sleep(isSettled ? SETTLED_MS : UNSETTLED_MS, signal).catch(() => undefined);
      await this.ask(signal);
    }
  }

  /** Resolves to nothing for a server that works and will not say, as behind a strict proxy. */
  async #read(parent: AbortSignal): Promise<Release | undefined> {
    const { server, instruments } = this.connection;
    const connection = new Connection(server, instruments);
    try {
      const requester = new Requester(connection, { userAgent: this.userAgent });
      return releaseIn(
        await withTimeout(instruments.clock, TIMEOUT_MS, parent, (signal) =>
          requester.json({ method: 'GET', path: '/version', signal }),
        ),
      );
    } catch (error) {
      if (isFinal(error)) return undefined;
      throw error;
    } finally {
      connection.close();
    }
  }
}

function isFinal(error: unknown): boolean {
  if (error instanceof ApiError) return error.code < 500 && ![401, 429].includes(error.code);
  // A reply that arrived whole, and is not JSON.
  return error instanceof TransportError && error.cause === undefined;
}
