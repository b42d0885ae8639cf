import { collectionPath, type Selection, selectionQuery, withQuery } from '../client/paths.js';
import type { Requester } from '../client/requester.js';
import { type Kind, resourceName } from '../kinds/kind.js';
import type { Cancel } from '../support/clock.js';
import type { Metrics } from '../support/metrics.js';
import { getOrCreate, groupBy } from '../values/maps.js';
import type { KubeObject } from '../values/object.js';
import { keepMetadata, type Project } from './mirror.js';
import type { Store } from './store.js';
import { Watch } from './watch.js';

const PROGRESS_CHECK_MS = 1000;

/** One user's hold on a store. */
export interface Subscription {
  readonly store: Store<KubeObject>;
  readonly watch: Watch;
  /** Resolves once the store is filled. */
  readonly synced: Promise<void>;
  readonly release: () => void;
}

interface Options {
  readonly metrics: Metrics;
  readonly waitsForKinds?: boolean;
  /** Long lists are streamed where the server can. */
  readonly mayStream?: boolean;
}

/** A process's watches: one for each kind and selection, however many controllers read it. */
export class SharedCache {
  readonly requester: Requester;
  readonly waitsForKinds: boolean;
  readonly #mayStream: boolean;
  readonly #watches = new Map<string, Watch>();
  readonly #running = new WeakSet<Watch>();
  #cancelCheck: Cancel | undefined;

  constructor(requester: Requester, { metrics, waitsForKinds = false, mayStream = true }: Options) {
    this.requester = requester;
    this.waitsForKinds = waitsForKinds;
    this.#mayStream = mayStream;
    const labelNames = ['resource'] as const;
    const lag = metrics.gauge({
      name: 'cache_lag_seconds',
      help: "How long the oldest of this process's writes has waited to appear in its cache.",
      labelNames,
    });
    const objects = metrics.gauge({
      name: 'cache_objects',
      help: 'Objects in the cache.',
      labelNames,
    });
    const failing = metrics.gauge({
      name: 'cache_failing_seconds',
      help: 'How long listing or watching has failed without a break.',
      labelNames,
    });
    const setAside = metrics.gauge({
      name: 'cache_set_aside_objects',
      help: 'Objects in the cache that could not be projected or indexed.',
      labelNames,
    });
    const unserved = metrics.gauge({
      name: 'cache_unserved',
      help: '1 for each kind that a controller reads and the API server does not serve.',
      labelNames,
    });
    metrics.beforeScrape(() => {
      for (const gauge of [lag, objects, failing, setAside, unserved]) gauge.reset();
      const byResource = groupBy([...this.#watches.values()], ({ kind }) => resourceName(kind));
      for (const [resource, watches] of byResource) {
        lag.set({ resource }, Math.max(...watches.map(({ lagMs }) => lagMs)) / 1000);
        failing.set({ resource }, Math.max(...watches.map(({ failingMs }) => failingMs)) / 1000);
        if (watches.some(({ isUnserved }) => isUnserved)) unserved.set({ resource }, 1);
        for (const { mirror } of watches) {
          objects.inc({ resource }, mirror.filled?.size ?? 0);
          setAside.inc({ resource }, mirror.setAside.size);
        }
      }
    });
  }

  subscribe(
    kind: Kind,
    selection: Selection,
    project: Project,
    mayBeUnserved = false,
  ): Subscription {
    const query = { ...selectionQuery(selection), versions: kind.apiVersions?.join() };
    const id = withQuery(collectionPath(kind, selection.namespace), query);
    const watch = getOrCreate(
      this.#watches,
      id,
      () => new Watch(this.requester, kind, selection, this.#mayStream),
    );
    watch.mayBeUnserved ||= mayBeUnserved;
    const store = watch.mirror.open(project);
    // A list that is under way fills only the stores that it began with.
    const synced = store.synced
      ? Promise.resolve()
      : project === keepMetadata
        ? watch.untilListed()
        : watch.relist();
    if (this.#cancelCheck) this.#run(watch);
    const release = (): void => {
      watch.mirror.close(store);
      if (!watch.mirror.unused) return;
      this.#watches.delete(id);
      watch.stop();
    };
    return { store, watch, synced, release };
  }

  /** Starts these watches, or all that were asked for so far. Later ones start at once. */
  start(watches: Iterable<Watch> = this.#watches.values()): void {
    if (!this.#cancelCheck) this.#checkProgress();
    for (const watch of watches) this.#run(watch);
  }

  /** Lists every kind again, and starts no reconcile on a store until then. */
  distrust(): void {
    for (const watch of this.#watches.values()) watch.distrust();
  }

  stop(): void {
    this.#cancelCheck?.();
    this.#cancelCheck = undefined;
    for (const watch of this.#watches.values()) watch.stop();
  }

  #run(watch: Watch): void {
    if (this.#running.has(watch)) return;
    this.#running.add(watch);
    void watch.run();
  }

  #checkProgress(): void {
    for (const watch of this.#watches.values()) watch.checkProgress();
    const { clock } = this.requester.connection.instruments;
    this.#cancelCheck = clock.after(PROGRESS_CHECK_MS, () => this.#checkProgress());
  }
}
