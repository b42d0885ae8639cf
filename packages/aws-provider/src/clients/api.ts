import type { Call } from '@outtree/cloud-provider-api';
import type { Clock } from '../clock.js';
import { abortable } from './abortable.js';
import { AwsError } from './errors.js';
import type { RecordRequest } from './metrics.js';
import { Pacer } from './pacer.js';

/** Any command of the SDK, seen only for the type of its output. */
export interface Command<Output> {
  readonly middlewareStack: object;
  resolveMiddleware(...args: never[]): (args: never) => Promise<{ output: Output }>;
}

type Handler = (args: unknown) => Promise<unknown>;

interface MiddlewareStack {
  add(
    middleware: (next: Handler, context: { commandName: string }) => Handler,
    options: { step: 'initialize' | 'deserialize'; priority?: 'low'; name: string; override: true },
  ): void;
}

export interface SdkClient {
  readonly config: { readonly serviceId: string };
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
  ) {}

  /** Sends a mutation. The fence comes after the pacing, the credentials and each wait to retry. */
  mutate<Output>(
    command: Command<Output>,
    call: Pick<Call, 'signal' | 'assertAllowed'>,
  ): Promise<Output> {
    const fence = (): void => call.assertAllowed?.();
    (command.middlewareStack as MiddlewareStack).add(
      (next) => (args) => {
        fence();
        return next(args);
      },
      { step: 'deserialize', priority: 'low', name: 'fence', override: true },
    );
    return this.send(command, call.signal).catch((error: unknown) => {
      // Its refusal is no error of AWS's.
      fence();
      throw error;
    });
  }

  async send<Output>(command: Command<Output>, signal: AbortSignal): Promise<Output> {
    signal.throwIfAborted();
    (command.middlewareStack as MiddlewareStack).add(
      (next, { commandName }) =>
        (args) =>
          this.#attempt(commandName.replace(/Command$/, ''), () => next(args), signal),
      { step: 'initialize', name: 'attempts', override: true },
    );
    const reply = this.client.send(command as never, { abortSignal: signal });
    return (await abortable(reply, signal)) as Output;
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
