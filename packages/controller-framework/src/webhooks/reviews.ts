import type { Reader } from '../client/reader.js';
import { messageOf } from '../support/errors.js';
import type { Instruments } from '../support/instruments.js';
import { whenAborted, withTimeout } from '../support/signals.js';
import { isRecord, parseJson } from '../values/json.js';
import { stringifyJson } from '../values/stringify.js';
import type { Endpoint, ReviewRequest } from './webhook.js';

/** Our own answer, which names the cause, must come before the API server gives up. */
const MARGIN_MS = 250;

export interface Reply {
  readonly status: number;
  readonly body: string;
}

interface Surroundings<Shared> extends Instruments {
  readonly shared: Shared;
  readonly readerFor: (signal: AbortSignal) => Reader;
  readonly signal: AbortSignal;
}

/** Gives the function that answers the body of one review. It never rejects. */
export function reviewer<Shared>({
  clock,
  log: programLog,
  metrics,
  shared,
  readerFor,
  signal: closed,
}: Surroundings<Shared>): (endpoint: Endpoint<Shared>, body: string) => Promise<Reply> {
  const durations = metrics.histogram({
    name: 'webhook_request_duration_seconds',
    help: 'Time that webhooks took, by whether the request was allowed, refused or failed.',
    labelNames: ['webhook', 'result'],
  });
  return async ({ name: webhook, type, timeoutSeconds, answer }, body) => {
    const review = parseReview(body);
    if (!review) return { status: 400, body: 'the body is not a review' };
    const { apiVersion, kind, request } = review;
    const log = programLog.with({ webhook });
    const startedAt = clock.monotonic();
    const note = (result: string): void => {
      durations.observe({ webhook, result }, (clock.monotonic() - startedAt) / 1000);
      log.verbose(4, 'Answered a review', { uid: request.uid, result });
    };
    const reply = (response: object): Reply => ({
      status: 200,
      body: stringifyJson({ apiVersion, kind, response: { ...response, uid: request.uid } }),
    });
    let timeOut: unknown;
    try {
      const response = await withTimeout(
        clock,
        timeoutSeconds * 1000 - MARGIN_MS,
        closed,
        (signal) =>
          Promise.race([
            whenAborted(signal).then(() => Promise.reject((timeOut = signal.reason as Error))),
            (async () => answer(request, { shared, signal, log, reader: readerFor(signal) }))(),
          ]),
      );
      const answered = reply(response);
      note(response.allowed === false ? 'refused' : 'allowed');
      return answered;
    } catch (error) {
      note('failed');
      log.error(error === timeOut ? messageOf(error) : withoutMessage(error), 'A webhook failed');
      const message = messageOf(error);
      // An admission that is not answered with 200 is left to the failure policy.
      return type === 'convert'
        ? reply({ result: { status: 'Failure', message } })
        : { status: 500, body: message };
    }
  };
}

function parseReview(
  body: string,
): { apiVersion: unknown; kind: unknown; request: ReviewRequest } | undefined {
  try {
    const { apiVersion, kind, request } = parseJson(body) as ReviewRequest;
    return isRecord(request) && typeof request.uid === 'string'
      ? { apiVersion, kind, request }
      : undefined;
  } catch {
    return undefined;
  }
}

/** A message can quote the object, as that of `JSON.parse` does, so only the requester gets it. */
function withoutMessage(error: unknown): string {
  if (!(error instanceof Error)) return `a thrown ${typeof error}`;
  const { name, message, stack = '' } = error;
  const start = stack.indexOf(message);
  const frames = start < 0 ? [] : stack.slice(start + message.length).match(/(?<=^ {4})at .*/gm);
  return [name, ...(frames ?? []).slice(0, 3)].join(' ');
}
