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
const RISING_MS = 500;
const RETRY_MS = 1000;
const PATIENCE_MS = 10_000;

/** Asks the API servers for their release, for as long as a program runs. */
export class ServerRelease {
  readonly #sightings = new Sightings();
  #failure: string | undefined = 'it is being read';
  #withheldSince: number | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly userAgent: string,
  ) {}

  get release(): Release | undefined {
    return this.#sightings.oldest;
  }

  /** Set until some server has answered, even if only to refuse. */
  get failure(): string | undefined {
    return this.#failure;
  }

  /** Also set while a refusal may pass: an API server that is starting forbids everything. */
  get problem(): string | undefined {
    if (this.release !== undefined) return undefined;
    const now = this.connection.instruments.clock.monotonic();
    const isLasting = now - (this.#withheldSince ?? now) >= PATIENCE_MS;
    return this.#failure ?? (isLasting ? undefined : 'the API server does not give it');
  }

  /** Asks once, or several times at once if no server has answered yet. It never rejects. */
  async ask(signal: AbortSignal): Promise<void> {
    const length = this.#failure === undefined ? 1 : FIRST_SAMPLES;
    const replies = await Promise.allSettled(Array.from({ length }, () => this.#read(signal)));
    const answers = replies.filter((reply) => reply.status === 'fulfilled');
    for (const { value } of answers) if (value !== undefined) this.#sightings.add(value);
    const [first] = replies;
    if (answers.length > 0) {
      this.#failure = undefined;
      this.#withheldSince ??= this.connection.instruments.clock.monotonic();
    } else if (this.problem !== undefined && first?.status === 'rejected') {
      [this.#failure, this.#withheldSince] = [messageOf(first.reason), undefined];
    }
  }

  /** Asks again and again, and calls `onAsked` each time, until the signal aborts. */
  async follow(signal: AbortSignal, onAsked: () => void): Promise<void> {
    const { clock, log } = this.connection.instruments;
    while (!signal.aborted) {
      onAsked();
      if (this.problem !== undefined)
        log.error(this.problem, "Cannot read the API server's version; retrying");
      await clock.sleep(this.#pauseMs, signal).catch(() => undefined);
      await this.ask(signal);
    }
  }

  get #pauseMs(): number {
    if (this.release === undefined) return RETRY_MS;
    return this.#sightings.isRising ? RISING_MS : SETTLED_MS;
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
