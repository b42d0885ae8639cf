import type { ProviderClock } from '@outtree/cloud-provider-api';
import { abortable } from './abortable.js';

/** Long enough to gather the callers that one event woke, and short beside an AWS request. */
const WINDOW_MS = 15;

/** EC2 takes 200 filter values a request, all filters together. */
const MAX_FILTER_VALUES = 150;

interface Batch<Key, Result> {
  readonly keys: Set<Key>;
  readonly result: Promise<Result>;
  readonly controller: AbortController;
  callers: number;
}

/**
 * Serves concurrent callers with one request. The request always starts after they asked, so its
 * answer is as fresh as one of their own. One request runs at a time, and the next gathers callers
 * meanwhile. It is aborted once all its callers have left.
 */
export class Batcher<Key, Result> {
  #open?: Batch<Key, Result>;
  #last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly clock: ProviderClock,
    private readonly request: (keys: Key[], signal: AbortSignal) => Promise<Result>,
    private readonly maxKeys = MAX_FILTER_VALUES,
  ) {}

  /** Resolves to the result of the whole batch that the key was in. */
  async join(key: Key, signal: AbortSignal): Promise<Result> {
    signal.throwIfAborted();
    return this.#await(this.#add(key), signal);
  }

  /** Resolves to the results of the batches that the keys were in. */
  async joinAll(keys: readonly Key[], signal: AbortSignal): Promise<Result[]> {
    signal.throwIfAborted();
    const batches = new Set(keys.map((key) => this.#add(key)));
    return Promise.all([...batches].map((batch) => this.#await(batch, signal)));
  }

  #add(key: Key): Batch<Key, Result> {
    const open = this.#open;
    const fits = open && (open.keys.has(key) || open.keys.size < this.maxKeys);
    const batch = fits ? open : this.#start();
    batch.keys.add(key);
    return batch;
  }

  async #await(batch: Batch<Key, Result>, signal: AbortSignal): Promise<Result> {
    batch.callers++;
    try {
      return await abortable(batch.result, signal);
    } finally {
      if (--batch.callers === 0) {
        this.#close(batch);
        batch.controller.abort();
      }
    }
  }

  #start(): Batch<Key, Result> {
    const controller = new AbortController();
    const previous = this.#last;
    const result = Promise.all([previous, this.clock.sleep(WINDOW_MS, controller.signal)]).then(
      () => {
        this.#close(batch);
        controller.signal.throwIfAborted();
        return this.request([...batch.keys], controller.signal);
      },
    );
    const batch: Batch<Key, Result> = { keys: new Set(), result, controller, callers: 0 };
    this.#last = Promise.allSettled([previous, result]).then(() => undefined);
    return (this.#open = batch);
  }

  #close(batch: Batch<Key, Result>): void {
    if (this.#open === batch) this.#open = undefined;
  }
}

export type Read<Result> = (signal: AbortSignal) => Promise<Result>;

/** A read with no key, shared by concurrent callers in the same way. */
export function sharedRead<Result>(clock: ProviderClock, read: Read<Result>): Read<Result> {
  const batcher = new Batcher(clock, (_: null[], signal) => read(signal));
  return (signal) => batcher.join(null, signal);
}
