import { once } from 'node:events';
import type { SecureContextOptions } from 'node:tls';
import type { MessagePort } from 'node:worker_threads';
import type { Watchdog } from '../manager/watchdog.js';
import { UsageError } from '../support/errors.js';
import type { Logger } from '../support/logger.js';
import {
  type FromListener,
  listen,
  type ListenerData,
  type ToListener,
  type Visit,
} from './listener.js';
import type { Reply } from './routes.js';

interface Answers {
  readonly visit: (visit: Visit, url: URL) => Promise<Reply>;
  readonly host?: (host: string) => SecureContextOptions | undefined;
}

/** Opens a port on the side thread, and answers its questions. `flagName` is to blame if it cannot. */
export function accept(
  { watchdog, log }: { readonly watchdog: Watchdog; readonly log: Logger },
  flagName: string,
  data: ListenerData,
  answers: Answers,
): { readonly channel: MessagePort; readonly listening: Promise<void> } {
  const channel = watchdog.run(listen, data);
  channel.on('message', (message: FromListener) => {
    if ('listenError' in message) return;
    const send = (reply: unknown): void =>
      channel.postMessage({ id: message.id, answer: reply } satisfies ToListener);
    if ('host' in message) return send(answers.host?.(message.host));
    const { visit } = message;
    const answer = async (): Promise<Reply> =>
      answers.visit(
        visit,
        new URL(`https://localhost${visit.url.startsWith('/') ? visit.url : '/'}`),
      );
    answer().then(send, (error: unknown) => {
      log.error(error, 'Cannot answer a request');
      send({ status: 500, body: 'Internal Server Error' });
    });
  });
  const listening = once(channel, 'message').then(([first]) => {
    const { listenError } = first as { listenError?: string };
    if (listenError) throw new UsageError(`--${flagName}: ${listenError}`);
  });
  return { channel, listening };
}
