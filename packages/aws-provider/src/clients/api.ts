import type { Call, CloudChange } from '@outtree/cloud-provider-api';
import type { Clock } from '../clock.js';
import { abortable } from './abortable.js';
import { AwsError, ignoring } from './errors.js';
import type { RecordRequest } from './metrics.js';
import { checkEnvelope, use } from './middleware.js';
import { Pacer } from './pacer.js';
import { contentFault, isRead, malformedReply } from './replies.js';

/** Any command of the SDK, seen only for the type of its output. */
export interface Command<Output> {
  readonly middlewareStack: object;
  resolveMiddleware(...args: never[]): (args: never) => Promise<{ output: Output }>;
}

/** What became of a change. */
export interface Outcome<Output> {
  /** False if the host only listed it, so that there is no effect to wait for. */
  readonly performed: boolean;
  /** Absent too if AWS said that the work was done already. */
  readonly reply?: Output;
}

export type Credentials = () => Promise<{ accessKeyId: string; secretAccessKey: string }>;

export interface SdkClient {
  readonly config: { readonly serviceId: string; readonly credentials: Credentials };
  send(command: never, options: { abortSignal: AbortSignal }): Promise<unknown>;
  destroy(): void;
}

const THROTTLED_ATTEMPTS = 10;
const TRANSIENT_ATTEMPTS = 3;
const RETRY_MS = 200;

/**
 * One AWS service. It retries in place of the SDK, whose waits cannot be aborted and whose callers
 * each back off alone. Failures are `AwsError`s.
 */
export class Api {
  readonly #pacers = new Map<string, Pacer>();

  constructor(
    private readonly client: SdkClient,
    private readonly clock: Clock,
    private readonly record: RecordRequest,
    private readonly onSigned: (accessKey: string | undefined) => void,
  ) {}

  /** The SDK's provider, with its cache. */
  get credentials(): Credentials {
    return this.client.config.credentials;
  }

  /** The only way for a mutation. `doneIf` has the error codes that mean that the work is done already. */
  async change<Output>(
    call: Call,
    change: CloudChange,
    command: Command<Output>,
    doneIf: readonly string[] = [],
  ): Promise<Outcome<Output>> {
    const outcome = await call.change(change, async () => ({
      performed: true,
      reply: await this.#mutate(command, call).catch(ignoring(...doneIf)),
    }));
    return outcome ?? { performed: false };
  }

  /** Sends a read or a dry run, and refuses anything else. */
  send<Output>(command: Command<Output>, signal: AbortSignal): Promise<Output> {
    return this.#request(command, signal, false);
  }

  /** Follows the page tokens of EC2 and of both ELB APIs. */
  async list<Output extends { NextToken?: string; NextMarker?: string }, Item>(
    commandFor: (token: string | undefined) => Command<Output>,
    itemsOf: (page: Output) => readonly Item[] | undefined,
    signal: AbortSignal,
  ): Promise<Item[]> {
    const items: Item[] = [];
    let token: string | undefined;
    do {
      const page = await this.send(commandFor(token), signal);
      items.push(...(itemsOf(page) ?? []));
      token = page.NextToken ?? page.NextMarker;
    } while (token);
    return items;
  }

  close(): void {
    this.client.destroy();
  }

  /** The fence comes after the pacing, the credentials and each wait to retry. */
  #mutate<Output>(command: Command<Output>, call: Call): Promise<Output> {
    const fence = (): void => call.assertAllowed?.();
    use(command, 'fence', 'wire', (exchange, next) => {
      fence();
      return next(exchange);
    });
    return this.#request(command, call.signal, true).catch((error: unknown) => {
      // Its refusal is no error of AWS's.
      fence();
      throw error;
    });
  }

  async #request<Output>(
    command: Command<Output>,
    signal: AbortSignal,
    mayMutate: boolean,
  ): Promise<Output> {
    signal.throwIfAborted();
    use(command, 'signer', 'wire', (exchange, next) => {
      this.onSigned(/Credential=([^/]*)/.exec(exchange.request.headers.authorization ?? '')?.[1]);
      return next(exchange);
    });
    // KMS alone speaks JSON.
    if (this.client.config.serviceId !== 'KMS') use(command, 'envelope', 'wire', checkEnvelope);
    use(command, 'attempts', 'outermost', (exchange, next, operation) => {
      const isHarmless = isRead(operation) || operation === 'AssumeRole' || exchange.input.DryRun;
      if (!mayMutate && !isHarmless)
        throw new TypeError(`${operation} must go through call.change`);
      const attempt = async (): ReturnType<typeof next> => {
        const result = await next(exchange);
        const fault = contentFault(operation, result.output);
        if (fault) throw malformedReply(fault);
        return result;
      };
      return this.#attempt(operation, attempt, signal);
    });
    const reply = this.client.send(command as never, { abortSignal: signal });
    return (await abortable(reply, signal)) as Output;
  }

  async #attempt<T>(operation: string, request: () => Promise<T>, signal: AbortSignal): Promise<T> {
    const pacer = this.#pacers.get(operation) ?? new Pacer(this.clock);
    this.#pacers.set(operation, pacer);
    const service = this.client.config.serviceId;
    let [throttles, failures] = [0, 0];
    for (;;) {
      const ticket = await pacer.admit(signal);
      const start = this.clock.monotonic();
      const record = (error?: AwsError): void =>
        this.record(
          { service, operation, seconds: (this.clock.monotonic() - start) / 1000 },
          error,
        );
      try {
        const reply = await request();
        pacer.succeeded();
        record();
        return reply;
      } catch (cause) {
        signal.throwIfAborted();
        // Credentials that could not be renewed have had their own retries.
        if (cause instanceof AwsError) throw cause;
        const error = new AwsError(operation, cause as Error);
        record(error);
        if (error.throttled) {
          pacer.throttled(ticket);
          if (++throttles === THROTTLED_ATTEMPTS) throw error;
        } else {
          if (!error.transient || ++failures === TRANSIENT_ATTEMPTS) throw error;
          await this.clock.sleep(RETRY_MS * 2 ** failures * Math.random(), signal);
        }
      }
    }
  }
}
