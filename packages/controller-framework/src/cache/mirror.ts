import type { Extent } from '../client/extent.js';
import { onlyMetadata } from '../client/protobuf/common.js';
import { unreadable, whyUnreadable } from '../client/unreadable.js';
import type { Kind } from '../kinds/kind.js';
import type { Clock } from '../support/clock.js';
import { messageOf } from '../support/errors.js';
import type { Logger } from '../support/logger.js';
import { type KubeObject, keyOf } from '../values/object.js';
import { IndexedStore } from './indexed-store.js';
import { messageReadBy } from './reading.js';
import { shareParts } from './sharing.js';

export type Project = (object: KubeObject) => object;

export const keepAll: Project = (object) => object;
export const keepMetadata: Project = () => ({});

/** Holds a list until all of it is in. */
export interface Staging {
  readonly add: (object: KubeObject) => void;
  readonly clear: () => void;
}

interface View {
  readonly project: Project;
  readonly store: IndexedStore<KubeObject>;
  users: number;
  /** The object that came last, which the next is likely to resemble. */
  latest?: KubeObject;
}

/** The stores that one watch feeds, one for each projection. They change together. */
export class Mirror {
  /** The key of the object that projections, indexers or triggers are being run on. */
  receiving: string | undefined;
  /** When the version last changed. */
  movedAt = 0;
  readonly #kind: Kind;
  readonly #log: Logger;
  readonly #clock: Clock;
  #views: readonly View[] = [];
  #version = '';
  #onMove: (() => void)[] = [];

  constructor(kind: Kind, log: Logger, clock: Clock) {
    this.#clock = clock;
    this.#kind = kind;
    this.#log = log;
  }

  /** Everything up to this resource version is in the stores. */
  get version(): string {
    return this.#version;
  }

  set version(version: string) {
    if (version === this.#version) return;
    this.#version = version;
    this.movedAt = this.#clock.monotonic();
    if (this.#onMove.length > 0) this.wake();
  }

  /** Resolves once the version is another, or on `wake`. */
  untilMoved(): Promise<void> {
    return new Promise((resolve) => this.#onMove.push(resolve));
  }

  wake(): void {
    for (const resolve of this.#onMove.splice(0)) resolve();
  }

  get unused(): boolean {
    return this.#views.length === 0;
  }

  /** What serves all of its stores. */
  get extent(): Extent {
    const [first = onlyMetadata, ...others] = this.#views
      .filter(({ project }) => project !== keepMetadata)
      .map(({ project }) => messageReadBy(project) ?? 'whole');
    return others.every((other) => other === first) ? first : 'whole';
  }

  /** Any store that is filled. All have the same keys and metadata. */
  get filled(): IndexedStore<KubeObject> | undefined {
    return this.#views.find(({ store }) => store.synced)?.store;
  }

  /** Why each object that some store has set aside is. */
  get setAside(): Map<string, string> {
    return new Map(this.#views.flatMap(({ store }) => [...store.setAside]));
  }

  /** Every store has the metadata, so any will do for that. A new one needs a new list. */
  open(project: Project): IndexedStore<KubeObject> {
    let view = this.#views.find(
      (existing) => existing.project === project || project === keepMetadata,
    );
    if (!view) {
      view = { project, store: new IndexedStore(this.#kind, this.#log), users: 0 };
      this.#views = [...this.#views, view];
    }
    view.users++;
    return view.store;
  }

  close(store: unknown): void {
    this.#views = this.#views.filter((view) => view.store !== store || --view.users > 0);
  }

  /** Applies one watch event. `object` is absent for a deletion. */
  apply(key: string, object: KubeObject | undefined): void {
    this.receiving = key;
    const changes = this.#views
      .filter(({ store }) => store.synced)
      .map((view) => ({
        store: view.store,
        transition: view.store.put(key, object && toKeep(view, object, view.store.get(key))),
      }));
    for (const { store, transition } of changes) store.announce(transition);
    this.receiving = undefined;
  }

  /**
   * Swaps a whole list in once `list` has resolved to its version. Only projections are held
   * meanwhile. After a restore of etcd, one version of an object can have two contents.
   */
  async replace(
    list: (staging: Staging) => Promise<string>,
    mayBeRestored: boolean,
  ): Promise<void> {
    const staged = new Map(this.#views.map((view) => [view, new Map<string, KubeObject>()]));
    const add = (object: KubeObject): void => {
      const key = (this.receiving = keyOf(object));
      for (const [view, objects] of staged) {
        const cached = view.store.get(key);
        const isKnown = cached && !mayBeRestored && isSameVersion(cached, object);
        objects.set(key, isKnown ? cached : toKeep(view, object, cached));
      }
      this.receiving = undefined;
    };
    const version = await list({ add, clear: () => staged.forEach((objects) => objects.clear()) });
    const changes = [...staged].map(([{ store }, objects]) => ({
      store,
      transitions: store.replace(objects),
    }));
    this.version = version;
    for (const { store, transitions } of changes) {
      for (const [before, after] of transitions) {
        this.receiving = keyOf((after ?? before) as KubeObject);
        store.announce([before, after]);
      }
    }
    this.receiving = undefined;
  }
}

function toKeep(view: View, object: KubeObject, previous: KubeObject | undefined): KubeObject {
  if (whyUnreadable(object) !== undefined) return object;
  const { apiVersion, kind, metadata } = object;
  let fresh = object;
  try {
    if (view.project !== keepAll) fresh = { apiVersion, kind, metadata, ...view.project(object) };
  } catch (error) {
    return unreadable(object, `cannot project it: ${messageOf(error)}`);
  }
  const model = whyUnreadable(previous) === undefined ? previous : undefined;
  return (view.latest = shareParts(shareParts(fresh, model), view.latest));
}

function isSameVersion(cached: KubeObject, { apiVersion, metadata: b }: KubeObject): boolean {
  if (whyUnreadable(cached) !== undefined || cached.apiVersion !== apiVersion) return false;
  const a = cached.metadata;
  return a.uid === b.uid && a.resourceVersion === b.resourceVersion && Boolean(a.resourceVersion);
}
