import { whyUnreadable } from '../client/unreadable.js';
import type { Kind } from '../kinds/kind.js';
import type { Cancel } from '../support/clock.js';
import { messageOf } from '../support/errors.js';
import type { Logger } from '../support/logger.js';
import { getOrCreate } from '../values/maps.js';
import { controllerOf, type KubeObject, keyOf, type ObjectName } from '../values/object.js';
import { type LabelSelector, matchesSelector } from '../values/selector.js';
import { type Maintained, SelectorIndex, ValueIndex } from './indexes.js';
import type { Index, Indexer, Labelled, Listener, Store } from './store.js';

/** A function that is written inline in a reconcile is a new one each time, and must not add up. */
const MAX_LATE_INDEXES = 16;
const OWN_INDEXERS: readonly unknown[] = [byNamespace, byController, byLabel];

type Transition<T> = readonly [before: T | undefined, after: T | undefined];

interface KeptIndex<T> {
  readonly index: Maintained<T>;
  /** For each key on which the indexer fails, the object by which it is still filed. */
  readonly filedAs: Map<string, T | undefined>;
  /** Counts the store's uses of indexes. It is infinite for one that is kept for good. */
  usedAt: number;
}

/** A `Store`, with the methods by which its watch fills it. */
export class IndexedStore<T extends KubeObject> implements Store<T> {
  readonly kind: Kind;
  synced = false;
  /** Why each object that could not be projected or indexed could not. */
  readonly setAside = new Map<string, string>();
  readonly #log: Logger;
  readonly #objects = new Map<string, T>();
  readonly #indexes = new Map<unknown, KeptIndex<T>>();
  readonly #listeners = new Set<Listener<T>>();
  #uses = 0;

  constructor(kind: Kind, log: Logger) {
    this.kind = kind;
    this.#log = log;
  }

  get size(): number {
    return this.#objects.size;
  }

  get(key: string | ObjectName): T | undefined {
    return this.#objects.get(typeof key === 'string' ? key : keyOf(key));
  }

  list(): T[] {
    return [...this.#objects.values()];
  }

  keys(): string[] {
    return [...this.#objects.keys()];
  }

  index(indexer: Indexer<T>): Index<T> {
    const current = (): Index<T> =>
      this.#maintain(indexer, () => new ValueIndex(this.#objects, indexer));
    const index = current();
    if (this.#indexes.get(indexer)?.usedAt === Infinity) return index;
    return {
      get: (value) => current().get(value),
      count: (value) => current().count(value),
      values: () => current().values(),
    };
  }

  inNamespace(namespace: string): T[] {
    return this.index(byNamespace).get(namespace);
  }

  ownedBy({ metadata: { uid, namespace } }: KubeObject): T[] {
    const owned = this.index(byController).get(uid);
    // A reference from another namespace is invalid, even with the right UID.
    return namespace ? owned.filter(({ metadata }) => metadata.namespace === namespace) : owned;
  }

  matching(namespace = '', selector: LabelSelector): T[] {
    const index = this.index(byLabel);
    const [narrowest] = allowedValues(selector)
      .map(([key, values]) =>
        [...new Set(values)].map((value) => labelEntry(namespace, key, value)),
      )
      .map((entries) => ({
        entries,
        size: entries.reduce((sum, entry) => sum + index.count(entry), 0),
      }))
      .sort((a, b) => a.size - b.size);
    const candidates =
      narrowest?.entries.flatMap((entry) => index.get(entry)) ?? this.inNamespace(namespace);
    return candidates.filter(({ metadata }) => matchesSelector(selector, metadata.labels));
  }

  selecting(target: Labelled, selectorOf: (object: T) => LabelSelector | undefined): T[] {
    return this.#maintain(selectorOf, () => new SelectorIndex(this.#objects, selectorOf)).find(
      target,
    );
  }

  subscribe(listener: Listener<T>): Cancel {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Stores or removes one object, and tells nobody yet. */
  put(key: string, after: T | undefined): Transition<T> {
    const before = this.#objects.get(key);
    if (after) this.#objects.set(key, after);
    else this.#objects.delete(key);
    const cause = whyUnreadable(after);
    if (cause === undefined) this.setAside.delete(key);
    else this.#putAside(key, cause);
    for (const kept of this.#indexes.values()) this.#file(kept, key, before, after);
    return [before, after];
  }

  /** Makes these the only objects, and tells nobody yet. */
  replace(objects: ReadonlyMap<string, T>): Transition<T>[] {
    const transitions = this.keys()
      .filter((key) => !objects.has(key))
      .map((key) => this.put(key, undefined));
    for (const [key, object] of objects) {
      if (this.#objects.get(key) !== object) transitions.push(this.put(key, object));
    }
    this.synced = true;
    return transitions;
  }

  announce([before, after]: Transition<T>): void {
    if (before && after && before.metadata.uid !== after.metadata.uid) {
      this.announce([before, undefined]);
      this.announce([undefined, after]);
      return;
    }
    const object = after ?? before;
    if (!object) return;
    for (const listener of this.#listeners) {
      try {
        listener(before, after);
      } catch (error) {
        this.#log.error(error, 'A trigger failed', { object: keyOf(object) });
      }
    }
  }

  #maintain<I extends Maintained<T>>(identity: unknown, create: () => I): I {
    const found = getOrCreate(this.#indexes, identity, () => {
      const isLate = this.synced && !OWN_INDEXERS.includes(identity);
      if (isLate) this.#makeRoom();
      const kept: KeptIndex<T> = {
        index: create(),
        filedAs: new Map(),
        usedAt: isLate ? 0 : Infinity,
      };
      for (const [key, object] of this.#objects) this.#file(kept, key, undefined, object);
      return kept;
    });
    found.usedAt = Math.max(found.usedAt, ++this.#uses);
    return found.index as I;
  }

  /** An index that is dropped is built again at its next use. */
  #makeRoom(): void {
    const late = [...this.#indexes].filter(([, { usedAt }]) => usedAt < Infinity);
    if (late.length < MAX_LATE_INDEXES) return;
    this.#indexes.delete(late.sort(([, a], [, b]) => a.usedAt - b.usedAt)[0]?.[0]);
    this.#log.error(
      'each new function costs a pass over the store',
      'Define the function of an index or a selector once, in setup',
    );
  }

  /** An object on which the indexer fails keeps the entries that it had. */
  #file({ index, filedAs }: KeptIndex<T>, key: string, before?: T, after?: T): void {
    const filed = filedAs.has(key) ? filedAs.get(key) : before;
    try {
      index.update(key, filed, after);
      filedAs.delete(key);
    } catch (error) {
      filedAs.set(key, filed);
      if (!this.setAside.has(key)) this.#putAside(key, `cannot index it: ${messageOf(error)}`);
    }
  }

  #putAside(key: string, cause: string): void {
    this.setAside.set(key, cause);
    this.#log.error(cause, 'Set an object aside', { object: key });
  }
}

function byNamespace({ metadata }: KubeObject): string {
  return metadata.namespace ?? '';
}

function byController(object: KubeObject): string | undefined {
  return controllerOf(object)?.uid;
}

function byLabel({ metadata: { namespace = '', labels = {} } }: KubeObject): string[] {
  return Object.entries(labels).map(([key, value]) => labelEntry(namespace, key, value));
}

function labelEntry(namespace: string, key: string, value: string): string {
  return `${namespace} ${key}=${value}`;
}

/** The labels that a match must have, each with the values that it may take. */
function allowedValues({
  matchLabels = {},
  matchExpressions = [],
}: LabelSelector): (readonly [string, readonly string[]])[] {
  return [
    ...Object.entries(matchLabels).map(([key, value]) => [key, [value]] as const),
    ...matchExpressions
      .filter(({ operator }) => operator === 'In')
      .map(({ key, values = [] }) => [key, values] as const),
  ];
}
