import { listOf } from '../cache/indexes.js';
import type { Store } from '../cache/store.js';
import type { Backoff } from '../support/backoff.js';
import { isEqual } from '../values/compare.js';
import { hasFinalizer, isDeleting, type KubeObject, keyOf } from '../values/object.js';
import type { Context } from './context.js';
import { addFinalizer, removeFinalizer } from './finalizers.js';
import {
  type Concern,
  DefinedLoop,
  type Loop,
  type LoopSettings,
  type Reconciler,
  type Starter,
  type StoreTrigger,
} from './loop.js';
import { requeueAfter } from './outcome.js';
import { ownerKeyIn } from './ownership.js';
import type { Queue } from './queue.js';

/** Decides whether an update matters. Creations and deletions always do. */
export type UpdateFilter<T> = (before: T, after: T) => boolean;
type Keys = string | readonly string[] | undefined;

type Options = { -readonly [K in keyof LoopSettings]: LoopSettings[K] };

/** Describes a loop over keys. No key ever runs twice at once. */
export class KeyLoopBuilder {
  protected readonly options: Omit<Options, 'reconcile' | 'actsOnAbsence'> = {
    triggers: [],
    starters: [],
    workers: 5,
    backoff: { initialMs: 5, maxMs: 1_000_000 },
    timeoutMs: 10 * 60_000,
  };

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
    return this.onChange(store, (before, after, queue) => {
      if (before && after && when && !when(before, after)) return;
      if (before) for (const key of listOf(keysOf(before))) queue.add(key);
      if (after) for (const key of listOf(keysOf(after))) queue.add(key);
    });
  }

  /** Like `watches`, for a trigger that needs both versions or a delay. */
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
   * many changes cost one write. A single change still runs at once.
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
    return new DefinedLoop({ ...this.options, reconcile, actsOnAbsence: true });
  }
}

/** Describes a loop over the objects of one store. */
export class LoopBuilder<T extends KubeObject> extends KeyLoopBuilder {
  readonly #store: Store<T>;
  #when: UpdateFilter<T> | undefined;
  #finalizer: { readonly name: string; readonly cleanUp: Reconciler<T> } | undefined;

  constructor(store: Store<T>) {
    super();
    this.#store = store;
    this.options.primary = store;
    this.watches(
      store,
      keyOf,
      (before, after) =>
        isDeleting(before) !== isDeleting(after) || (this.#when?.(before, after) ?? true),
    );
  }

  /** Ignores the updates that fail this test. The start of a deletion is never ignored. */
  when(filter: UpdateFilter<T>): this {
    this.#when = filter;
    return this;
  }

  /** Queues the controlling owner of each child that changes. */
  owns<C extends KubeObject>(children: Store<C>, when?: UpdateFilter<C>): this {
    return this.watches(children, (child) => ownerKeyIn(this.#store, child), when);
  }

  /** Also runs every object on this period. Zero means never. */
  resyncEvery(ms: number): this {
    this.options.resyncMs = ms > 0 ? ms : undefined;
    return this;
  }

  /**
   * For `with`: saves the finalizer before the first reconcile. While the object is being deleted,
   * `cleanUp` runs instead, and the finalizer goes once that neither throws nor asks for a delay.
   */
  finalizer(name: string, cleanUp: Reconciler<T>): this {
    this.#finalizer = { name, cleanUp };
    this.options.finalizer = name;
    return this;
  }

  /** Finishes the loop with a function of the cached object. It does not run for one that is gone. */
  with(reconcile: Reconciler<T>): Loop {
    const { kind } = this.#store;
    const finalizer = this.#finalizer;
    const guarded: Reconciler<T> = !finalizer
      ? reconcile
      : async (object, context) => {
          if (!isDeleting(object))
            return reconcile(
              await addFinalizer(context.client, kind, object, finalizer.name),
              context,
            );
          if (!hasFinalizer(object, finalizer.name)) return undefined;
          const client = context.client.because('Finalizing', object);
          const outcome = await finalizer.cleanUp(object, { ...context, client });
          return outcome ?? removeFinalizer(context.client, kind, object, finalizer.name);
        };
    return new DefinedLoop({
      ...this.options,
      actsOnAbsence: false,
      reconcile: (key, context) => {
        const object = this.#store.get(key);
        return object && guarded(object, context);
      },
    });
  }
}

/** Begins a loop that runs for each object of the store: at the start, and when it changes. */
export function reconcile<T extends KubeObject>(store: Store<T>): LoopBuilder<T> {
  return new LoopBuilder(store);
}

/** Begins a loop whose keys come only from its triggers and from this list. */
export function reconcileKeys(...initialKeys: string[]): KeyLoopBuilder {
  return new KeyLoopBuilder().onStart((queue) => {
    for (const key of initialKeys) queue.add(key);
  });
}

/** A loop that runs at the start, and then `periodMs` after each pass. */
export function every(
  name: string,
  periodMs: number,
  pass: (context: Context) => void | Promise<void>,
): Loop {
  return reconcileKeys(name)
    .named(name)
    .backoff({ initialMs: Math.min(periodMs, 1000), maxMs: periodMs })
    .withKey(async (_key, context) => {
      await pass(context);
      return requeueAfter(periodMs);
    });
}

/** A filter for `when`, `owns` and `watches`: passes updates that change what `pick` returns. */
export function changed<T>(pick: (object: T) => unknown): UpdateFilter<T> {
  return (before, after) => !isEqual(pick(before), pick(after));
}

export const generationChanged: UpdateFilter<KubeObject> = changed(
  ({ metadata }) => metadata.generation,
);
export const labelsChanged: UpdateFilter<KubeObject> = changed(({ metadata }) => metadata.labels);
