import { readBack } from '../client/writer.js';
import { collectionPath, type Selection, selectionQuery, withQuery } from '../client/paths.js';
import type { WriteOutcome } from '../client/writes.js';
import { type Kind, resourceName } from '../kinds/kind.js';
import { backoffDelay } from '../support/backoff.js';
import { waitAtMost } from '../support/signals.js';
import { getOrCreate } from '../values/maps.js';
import type { KubeObject, ObjectName } from '../values/object.js';
import type { KnownWrite } from './awaited-writes.js';
import type { Cache, OptionalStore, Wanted } from './cache.js';
import { joinStores } from './joined-store.js';
import { keepAll, keepMetadata, type Project } from './mirror.js';
import type { SharedCache, Subscription } from './shared-cache.js';
import type { Store } from './store.js';
import type { Watch } from './watch.js';

const FAILURE_CHECK_MS = 250;
const READ_BACK_RETRY = { initialMs: 100, maxMs: 10_000 };

interface Need extends Subscription {
  readonly ifServed: boolean;
}

/** Waits for `work`, but not while the kind is missing and the controller can do without it. */
function unlessDispensable({ watch, ifServed }: Need, work: Promise<void>): Promise<void> {
  return ifServed ? Promise.race([work, watch.untilUnserved()]) : work;
}

/** One controller's part of the shared cache: what it waits for, at the start and after a write. */
export class ControllerCache implements Cache {
  readonly #shared: SharedCache;
  readonly #required: Need[] = [];
  readonly #byResource = new Map<string, Set<Subscription>>();

  /** What `of` has given, by the request that it stands for and then by its projection. */
  readonly #given = new Map<string, Map<unknown, Store<KubeObject>>>();
  #isSealed = false;

  /** `namespaces` limits each store that names none. */
  constructor(
    shared: SharedCache,
    readonly namespaces?: readonly string[],
  ) {
    this.#shared = shared;
  }

  /** Has the program's own identity, and no rate limit. */
  get requester(): SharedCache['requester'] {
    return this.#shared.requester;
  }

  get requiredWatches(): Watch[] {
    return [...new Set(this.#required.map(({ watch }) => watch))];
  }

  get doubts(): number {
    return this.#required.reduce((sum, { watch }) => sum + watch.doubts, 0);
  }

  get watches(): Watch[] {
    return [
      ...new Set(
        [...this.#byResource.values()].flatMap((held) => [...held].map(({ watch }) => watch)),
      ),
    ];
  }

  of(
    kind: Kind,
    { project = keepAll, ifServed = false, ...selection }: Wanted & { project?: unknown } = {},
  ): never {
    // Every API server has the core group, so a 404 for that is someone else's answer.
    const mayBeUnserved = ifServed || (this.#shared.waitsForKinds && kind.group !== '');
    const request = withQuery(collectionPath(kind, selection.namespace), selectionQuery(selection));
    const earlier = this.#given.get(request)?.get(project);
    // The overloads of `Cache` give the store its type.
    if (this.#isSealed && earlier) return earlier as never;

    const limits = kind.namespaced && !selection.namespace ? this.namespaces : undefined;
    const subscriptions = (limits ?? [selection.namespace]).map((namespace) =>
      this.#subscribe(kind, { ...selection, namespace }, project as Project, mayBeUnserved),
    );
    const stores = subscriptions.map(({ store }) => store);
    if (this.#isSealed && !stores.every(({ synced }) => synced)) {
      for (const subscription of subscriptions) this.#unsubscribe(kind, subscription);
      throw new TypeError(
        `ask for the store of ${resourceName(kind)} in setup, and not in a reconcile, where it would be empty`,
      );
    }
    this.#required.push(...subscriptions.map((subscription) => ({ ...subscription, ifServed })));
    const store = (stores.length === 1 ? stores[0] : earlier) ?? joinStores(kind, stores);
    getOrCreate(this.#given, request, () => new Map()).set(project, store);
    return store as never;
  }

  /** Ends `setup`. Nothing would wait for a later store, so a reconcile would find it empty. */
  seal(): void {
    this.#isSealed = true;
  }

  metadataOf(kind: Kind, selection?: Wanted): never {
    return this.of(kind, { ...selection, project: keepMetadata });
  }

  openMetadata(kind: Kind): OptionalStore<KubeObject> {
    const subscription = this.#subscribe(kind, {}, keepMetadata);
    const { store, synced, watch } = subscription;
    return {
      store,
      close: () => this.#unsubscribe(kind, subscription),
      settled: (signal) => this.#unlessFailing(watch, synced, signal),
      catchUp: (signal) =>
        this.#unlessFailing(
          watch,
          synced.then(() => watch.catchUp()),
          signal,
        ),
    };
  }

  async synced(): Promise<void> {
    await Promise.all(this.#required.map((each) => unlessDispensable(each, each.synced)));
  }

  /** Like `synced`, but it waits for no kind that is not served. */
  async settled(): Promise<void> {
    await Promise.all(
      this.#required.map(({ synced, watch }) => Promise.race([synced, watch.untilUnserved()])),
    );
  }

  /** The kinds that it cannot run without, and that are not served. */
  get unserved(): string[] {
    const lacking = this.#required.filter(({ watch, ifServed }) => watch.isUnserved && !ifServed);
    return [...new Set(lacking.map(({ watch }) => resourceName(watch.kind)))];
  }

  /** Resolves to the first such kind, if there ever is one. */
  untilWaiting(): Promise<string> {
    const needed = this.#required.filter(({ ifServed }) => !ifServed);
    return Promise.race(
      needed.map(({ watch }) => watch.untilUnserved().then(() => resourceName(watch.kind))),
    );
  }

  /** Calls back each time that a kind which it can do without is served after it was not. */
  onArrival(listener: () => void): void {
    const follow = async ({ watch }: Need): Promise<never> => {
      for (;;) {
        await watch.untilUnserved();
        await watch.untilListed();
        listener();
      }
    };
    for (const need of this.#required) if (need.ifServed) void follow(need);
  }

  catchUp(catchUp: (watch: Watch) => Promise<void>): Promise<void>[] {
    return this.#required.map((each) => unlessDispensable(each, catchUp(each.watch)));
  }

  /** Is `undefined` unless a store waits to be listed again after an outage. */
  untilTrusted(): Promise<void> | undefined {
    for (const each of this.#required) {
      const listed = each.ifServed && each.watch.isUnserved ? undefined : each.watch.untilTrusted();
      if (listed) return unlessDispensable(each, listed);
    }
    return undefined;
  }

  release(): void {
    for (const held of this.#byResource.values()) for (const { release } of held) release();
    this.#byResource.clear();
    this.#required.length = 0;
  }

  /** Resolves once this controller's stores show the write, or is `undefined` if they do now. */
  untilShown(outcome: WriteOutcome, signal: AbortSignal): Promise<unknown> | undefined {
    const held = this.#byResource.get(resourceName(outcome.kind));
    if (!held?.size) return undefined;
    if (outcome.type === 'unknown')
      return this.#untilResolved(outcome.kind, outcome.name, held, signal);
    const waits = [...held].flatMap(({ watch }) => watch.untilShown(outcome) ?? []);
    return waits.length > 1 ? Promise.all(waits) : waits[0];
  }

  /** Finds out what became of a write whose reply was lost, and waits for that. */
  async #untilResolved(
    kind: Kind,
    name: ObjectName,
    held: ReadonlySet<Subscription>,
    signal: AbortSignal,
  ): Promise<void> {
    const { requester } = this.#shared;
    const { clock } = requester.connection.instruments;
    for (let failures = 1; !signal.aborted && held.size > 0; failures++) {
      const before = [...held].map(({ watch, store }) => ({ watch, cached: store.get(name) }));
      try {
        const live = await readBack({ requester, signal }, { kind, name });
        for (const { watch, cached } of before) {
          const write: KnownWrite | undefined = live
            ? { type: 'stored', object: live }
            : cached && { type: 'deleted', object: cached };
          if (write) await watch.untilShown(write);
        }
        return;
      } catch {
        await clock.sleep(backoffDelay(READ_BACK_RETRY, failures), signal).catch(() => undefined);
      }
    }
  }

  async #unlessFailing(watch: Watch, work: Promise<void>, signal: AbortSignal): Promise<void> {
    const { clock } = this.#shared.requester.connection.instruments;
    const progress = { done: false };
    const finished = work.then(() => (progress.done = true));
    while (!progress.done && watch.lastError === undefined) {
      signal.throwIfAborted();
      await waitAtMost(clock, FAILURE_CHECK_MS, finished);
    }
  }

  #unsubscribe(kind: Kind, subscription: Subscription): void {
    if (this.#byResource.get(resourceName(kind))?.delete(subscription)) subscription.release();
  }

  #subscribe(
    kind: Kind,
    selection: Selection,
    project: Project,
    mayBeUnserved = false,
  ): Subscription {
    const subscription = this.#shared.subscribe(kind, selection, project, mayBeUnserved);
    getOrCreate(this.#byResource, resourceName(kind), () => new Set()).add(subscription);
    return subscription;
  }
}
