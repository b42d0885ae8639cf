import { listOf } from '../cache/indexes.js';
import type { Store } from '../cache/store.js';
import type { Backoff } from '../support/backoff.js';
import type { KubeObject } from '../values/object.js';
import {
  type Concern,
  DefinedLoop,
  type Loop,
  type LoopSettings,
  type Reconciler,
  type Starter,
  type StoreTrigger,
} from './loop.js';
import type { Queue } from './queue.js';

/** Decides whether an update matters. Creations and deletions always do. */
export type UpdateFilter<T> = (before: T, after: T) => boolean;
type Keys = string | readonly string[] | undefined;

type Options = Omit<
  { -readonly [K in keyof LoopSettings]: LoopSettings[K] },
  'reconcile' | 'actsOnAbsence'
>;

/** Describes a loop over keys. No key ever runs twice at once. */
export class KeyLoopBuilder {
  #latest: DefinedLoop | undefined;
  readonly #options: Options = {
    triggers: [],
    starters: [],
    workers: 5,
    backoff: { initialMs: 5, maxMs: 1_000_000 },
    timeoutMs: 10 * 60_000,
  };

  protected get options(): Options {
    this.noteCall();
    return this.#options;
  }

  /** The `name` label of its `workqueue_*` metrics. It is the controller's name unless given. */
  named(name: string): this {
    this.options.name = name;
    return this;
  }

  /** Queues the keys that a changed object maps to, both as it was and as it is. */
  watches<O extends KubeObject>(
    store: Store<O>,
    keysOf: (object: O) => Keys,
    when?: UpdateFilter<O>,
  ): this {
    return this.watchesLater(0, store, keysOf, when);
  }

  /** Like `watches`, but each key waits this long, so that the changes meanwhile share one run. */
  watchesLater<O extends KubeObject>(
    delayMs: number,
    store: Store<O>,
    keysOf: (object: O) => Keys,
    when?: UpdateFilter<O>,
  ): this {
    return this.onChange(store, (before, after, queue) => {
      if (before && after && when && !when(before, after)) return;
      if (before) for (const key of listOf(keysOf(before))) queue.add(key, delayMs);
      if (after) for (const key of listOf(keysOf(after))) queue.add(key, delayMs);
    });
  }

  /** Like `watches`, for a trigger that needs both versions. */
  onChange<O extends KubeObject>(
    store: Store<O>,
    onChange: (before: O | undefined, after: O | undefined, queue: Queue) => void,
  ): this {
    this.options.triggers = [
      ...this.options.triggers,
      { store, onChange } as unknown as StoreTrigger,
    ];
    return this;
  }

  /** Runs as the loop starts, with the stores synced: to queue keys, or hear from outside. */
  onStart(starter: Starter): this {
    this.options.starters = [...this.options.starters, starter];
    return this;
  }

  /** Lets `explain` find the keys for an object. A loop over a store needs none for its own kind. */
  explains<O extends KubeObject>(concern: Concern<O>): this {
    this.options.concerns = [...(this.options.concerns ?? []), concern];
    return this;
  }

  /**
   * While other stores trigger the loop often, holds their keys back for up to a second, so that
   * many changes cost one write. A single change still runs at once, and so does an urgent one.
   */
  foldBursts(): this {
    this.options.foldsBursts = true;
    return this;
  }

  /** How many keys run at once: 5 unless given. */
  workers(count: number): this {
    this.options.workers = count;
    return this;
  }

  /** The delay after a failure: from 5 ms to 1000 s unless given. */
  backoff(backoff: Backoff): this {
    this.options.backoff = backoff;
    return this;
  }

  /** When one reconcile's signal aborts: after 10 minutes unless given. */
  timeout(ms: number): this {
    this.options.timeoutMs = ms;
    return this;
  }

  /**
   * Finishes the loop with a function of the key, which also runs for objects that are gone. At the
   * start, every watched object counts as new, so that what was left behind meanwhile is found.
   */
  withKey(reconcile: Reconciler<string>): Loop {
    return this.end(new DefinedLoop({ ...this.#options, reconcile, actsOnAbsence: true }));
  }

  /** The loop, if the builder has work of its own and so needs no `with`. */
  asLoop(): Loop | undefined {
    return undefined;
  }

  /** A call after the end counts only if the builder is then ended again, for another loop. */
  protected noteCall(): void {
    if (this.#latest) this.#latest.missesCall = true;
  }

  protected end(loop: DefinedLoop): Loop {
    if (this.#latest) this.#latest.missesCall = false;
    return (this.#latest = loop);
  }
}
