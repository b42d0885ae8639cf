import type { Store } from '../cache/store.js';
import type { Kind } from '../kinds/kind.js';
import { isDeleting, type KubeObject, keyOf, type ObjectName } from '../values/object.js';
import type { Declare, HasChildren } from './children.js';
import type { Context } from './context.js';
import { KeyLoopBuilder, type UpdateFilter } from './key-loop-builder.js';
import { DefinedLoop, type Loop, type Reconciler } from './loop.js';
import type { HasStatus, Summarize } from './managed-status.js';
import { type Duties, objectLoop } from './object-loop.js';
import type { Outcome } from './outcome.js';
import { ownerKeyIn } from './ownership.js';

type Name = string | ObjectName | undefined;

/** Describes a loop over the objects of one store. `C` is the context that its reconcile gets. */
export class LoopBuilder<T extends KubeObject, C extends Context = Context> extends KeyLoopBuilder {
  readonly #store: Store<T>;
  readonly #filters: UpdateFilter<T>[] = [];
  readonly #duties: Duties<T> = { finalizers: [], declarations: [] };
  #loop: Loop | undefined;

  constructor(store: Store<T>) {
    super();
    this.#store = store;
    this.options.primary = store;
    this.watches(
      store,
      keyOf,
      (before, after) =>
        isDeleting(before) !== isDeleting(after) ||
        this.#filters.every((filter) => filter(before, after)),
    );
  }

  /** Ignores the updates that fail this test or an earlier one. The start of a deletion is never ignored. */
  when(filter: UpdateFilter<T>): this {
    this.noteCall();
    this.#filters.push(filter);
    return this;
  }

  /** Queues the controlling owner of each child that changes. */
  owns<O extends KubeObject>(children: Store<O>, when?: UpdateFilter<O>): this {
    return this.watches(children, (child) => ownerKeyIn(this.#store, child), when);
  }

  /**
   * Queues each object when one that it names appears, changes or goes. A bare name is in the
   * object's own namespace. It uses an index, so `namesOf` must depend on the object alone.
   */
  references<O extends KubeObject>(
    others: Store<O>,
    namesOf: (object: T) => Name | readonly Name[],
    when?: UpdateFilter<O>,
  ): this {
    const byReference = this.#store.index((object) =>
      [namesOf(object)].flat().flatMap((named) => {
        if (!named) return [];
        const { name, namespace = object.metadata.namespace } =
          typeof named === 'string' ? { name: named } : named;
        return keyOf({ name, namespace: others.kind.namespaced ? namespace : undefined });
      }),
    );
    return this.watches(others, (other) => byReference.get(keyOf(other)).map(keyOf), when);
  }

  /** Also runs every object on this period. Zero means never. */
  resyncEvery(ms: number): this {
    this.options.resyncMs = ms > 0 ? ms : undefined;
    return this;
  }

  /**
   * Saves the finalizer before the first reconcile. While the object is being deleted, `cleanUp`
   * runs instead, and the finalizer goes once that neither throws nor asks for a delay. With
   * several, the last one's clean-up runs first, and they go together. A clean-up can run again.
   */
  finalizer(name: string, cleanUp: (object: T, context: Context) => unknown): this {
    this.options.finalizers = [...(this.options.finalizers ?? []), name];
    this.#duties.finalizers = [...this.#duties.finalizers, { name, cleanUp }];
    return this;
  }

  /**
   * Keeps the objects that `declare` gives as it gives them, by server-side apply, before `with`
   * runs. A field or a child that it stops giving is removed, and nothing is sent while nothing
   * differs. A child may be in another namespace, and then goes when this loop sees its owner go.
   * An object that exists and is not the owner's is never taken over. While a kind of `ifServed`
   * is not served, its children are left out. The loop needs no `with`.
   */
  children(
    kinds: readonly Kind[],
    declare: Declare<T>,
    { ifServed = [] }: { readonly ifServed?: readonly Kind[] } = {},
  ): LoopBuilder<T, C & HasChildren> & Loop {
    const all = [...new Set([...kinds, ...ifServed])];
    this.options.childKinds = [...(this.options.childKinds ?? []), ...all];
    this.#duties.declarations = [...this.#duties.declarations, { kinds: all, ifServed, declare }];
    return this.#standingAlone();
  }

  /**
   * Ends each reconcile with at most one write of the status, also after a throw. It holds what
   * `summarize` and `setStatus` give, `observedGeneration`, and the condition `Ready`. That is
   * false after an error, while a child is not ready, and while the reconcile `waitsFor` something.
   * A terminal error also sets `Stalled`. The loop needs no `with`.
   */
  status(summarize?: Summarize<T, C>): LoopBuilder<T, C & HasStatus<T>> & Loop {
    this.options.managesStatus = true;
    const added = summarize ? [summarize as Summarize<T, Context>] : [];
    this.#duties.summaries = [...(this.#duties.summaries ?? []), ...added];
    return this.#standingAlone();
  }

  /** Finishes the loop with a function of the cached object. It does not run for one that is gone. */
  with(reconcile: (object: T, context: C) => Outcome | Promise<Outcome>): Loop {
    return this.#finish(reconcile as Reconciler<T>);
  }

  /** Like `with`, but the function gets the key, and also runs for an object that is gone. */
  override withKey(reconcile: Reconciler<string>): Loop {
    return this.#finish((object, context) => reconcile(keyOf(object), context), reconcile);
  }

  override asLoop(): Loop | undefined {
    const { declarations, summaries } = this.#duties;
    return (
      this.#loop ?? (declarations.length > 0 || summaries ? this.with(() => undefined) : undefined)
    );
  }

  #finish(body: Reconciler<T>, ifAbsent?: Reconciler<string>): Loop {
    const [options, duties] = [{ ...this.options }, { ...this.#duties }];
    const actsOnAbsence = ifAbsent !== undefined || duties.declarations.length > 0;
    const unattached = { ...options, actsOnAbsence, reconcile: () => undefined };
    const loop = new DefinedLoop(unattached, (surroundings) => {
      const { reconcile, triggers } = objectLoop(this.#store, duties, surroundings, body, ifAbsent);
      return { reconcile, triggers: [...options.triggers, ...triggers] };
    });
    return (this.#loop = this.end(loop));
  }

  #standingAlone<Wider extends Context>(): LoopBuilder<T, Wider> & Loop {
    const add: Loop['add'] = (key, delayMs) => this.#loop?.add(key, delayMs);
    return Object.assign(this as unknown as LoopBuilder<T, Wider>, { add });
  }
}
