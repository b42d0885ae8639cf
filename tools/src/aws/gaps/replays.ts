import { isDeepStrictEqual } from 'node:util';
import {
  AwsError,
  type AwsReply,
  type Layer,
  type Params,
  succeeded,
  textOf,
} from '../protocol.js';

interface ReplayOptions {
  /** The parameter that makes two requests one. */
  readonly key: string;
  /** The element of the reply that identifies what was made. */
  readonly id: string;
  /** The error for the same key with other parameters. */
  readonly conflict: string;
}

/** Makes a create idempotent: a repeat gets the first reply. */
export class Replays {
  readonly #first = new Map<string, { params?: Params; reply: AwsReply }>();

  constructor(private readonly options: ReplayOptions) {}

  readonly create: Layer = async (request, next) => {
    const key = request.params[this.options.key];
    if (key === undefined) return next(request);
    const first = this.#first.get(key);
    if (first && isDeepStrictEqual(first.params, request.params)) return first.reply;
    if (first) throw new AwsError(this.options.conflict, `'${key}' was used by another request`);
    const reply = await next(request);
    if (succeeded(reply)) this.#first.set(key, { params: request.params, reply });
    return reply;
  };

  /** Makes the key of a deleted resource a conflict from now on. */
  retire(id: string | undefined): void {
    for (const first of this.#first.values()) {
      if (textOf(first.reply, this.options.id) === id) delete first.params;
    }
  }
}
