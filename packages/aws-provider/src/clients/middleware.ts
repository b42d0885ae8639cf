import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { envelopeFault, malformedReply } from './replies.js';

/** One attempt, as the SDK passes it down its stack and back. */
interface Exchange {
  readonly input: { readonly DryRun?: boolean };
  readonly request: { readonly headers: Readonly<Record<string, string | undefined>> };
}

interface Result {
  readonly response: { readonly statusCode: number; body: Readable | Buffer };
  readonly output: object;
}

type Next = (exchange: Exchange) => Promise<Result>;
export type Middleware = (exchange: Exchange, next: Next, operation: string) => Promise<Result>;

interface MiddlewareStack {
  add(
    middleware: (next: Next, context: { commandName: string }) => Next,
    options: { step: 'initialize' | 'deserialize'; priority?: 'low'; name: string; override: true },
  ): void;
}

const PLACES = {
  /** Around all that the SDK does, so `next` can be called again. */
  outermost: { step: 'initialize' },
  /** After the request is signed, and before the reply is parsed. */
  wire: { step: 'deserialize', priority: 'low' },
} as const;

/** Replaces the command's middleware of that name, as a command may be sent twice. */
export function use(
  command: { readonly middlewareStack: object },
  name: string,
  place: keyof typeof PLACES,
  middleware: Middleware,
): void {
  (command.middlewareStack as MiddlewareStack).add(
    (next, { commandName }) =>
      (exchange) =>
        middleware(exchange, next, commandName.replace(/Command$/, '')),
    { ...PLACES[place], name, override: true },
  );
}

export const checkEnvelope: Middleware = async (exchange, next, operation) => {
  const result = await next(exchange);
  const { response } = result;
  if (response.statusCode >= 300) return result;
  // `toArray` and `buffer` of stream/consumers cost several times as much.
  const chunks: Buffer[] = [];
  await finished((response.body as Readable).on('data', (chunk: Buffer) => chunks.push(chunk)));
  response.body = Buffer.concat(chunks);
  const fault = envelopeFault(operation, response.body);
  if (fault) throw malformedReply(fault);
  return result;
};
