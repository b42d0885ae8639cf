import type { Kind } from '../kinds/kind.js';
import type { Cancel } from '../support/clock.js';
import type { StringMap } from '../values/maps.js';
import type { KubeObject, ObjectName } from '../values/object.js';
import type { LabelSelector } from '../values/selector.js';

/** `before` is absent for a new object, `after` for a deleted one. Both have the same UID. */
export type Listener<T> = (before: T | undefined, after: T | undefined) => void;

/** The values under which an index files an object. */
export type Indexer<T> = (object: T) => string | readonly string[] | undefined;

/** Finds a store's objects by the values that an indexer gave them. It follows the store. */
export interface Index<T> {
  get(value: string): T[];
  count(value: string): number;
  /** Every value that has an object. */
  values(): string[];
}

export interface Labelled {
  readonly metadata: { readonly namespace?: string; readonly labels?: StringMap };
}

/** The cached objects of one kind. They are shared, so nobody may change them. */
export interface Store<T extends KubeObject> {
  readonly kind: Kind;
  /** False until the first list is in. Stores asked for in `setup` are synced in every reconcile. */
  readonly synced: boolean;
  readonly size: number;
  get(key: string | ObjectName): T | undefined;
  list(): T[];
  keys(): string[];
  /** One index is kept for each function. Define it once, since each new one costs a pass over the store. */
  index(indexer: Indexer<T>): Index<T>;
  inNamespace(namespace: string): T[];
  /** The objects that `owner` controls. */
  ownedBy(owner: KubeObject): T[];
  /** The objects of one namespace whose labels match, found by index where the selector allows. */
  matching(namespace: string | undefined, selector: LabelSelector): T[];
  /**
   * The reverse of `matching`: the objects in the target's namespace whose selector matches its
   * labels. Like an indexer, `selectorOf` must be defined once.
   */
  selecting(target: Labelled, selectorOf: (object: T) => LabelSelector | undefined): T[];
  /** Calls back after each change, with the store already showing it. */
  subscribe(listener: Listener<T>): Cancel;
}
