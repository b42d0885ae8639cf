import { isEqual } from '../values/compare.js';
import { getOrCreate, lookup } from '../values/maps.js';
import type { KubeObject } from '../values/object.js';
import { type LabelSelector, matchesSelector } from '../values/selector.js';
import type { Index, Indexer, Labelled } from './store.js';

export interface Maintained<T> {
  update(key: string, before: T | undefined, after: T | undefined): void;
}

export class ValueIndex<T> implements Index<T>, Maintained<T> {
  readonly #objects: ReadonlyMap<string, T>;
  readonly #indexer: Indexer<T>;
  readonly #keys = new Map<string, Set<string>>();

  constructor(objects: ReadonlyMap<string, T>, indexer: Indexer<T>) {
    this.#objects = objects;
    this.#indexer = indexer;
  }

  get(value: string): T[] {
    const found: T[] = [];
    for (const key of this.#keys.get(value) ?? []) found.push(this.#objects.get(key) as T);
    return found;
  }

  count(value: string): number {
    return this.#keys.get(value)?.size ?? 0;
  }

  values(): string[] {
    return [...this.#keys.keys()];
  }

  update(key: string, before: T | undefined, after: T | undefined): void {
    const [old, current] = [before && this.#indexer(before), after && this.#indexer(after)];
    if (isEqual(old, current)) return;
    for (const value of listOf(old)) {
      const keys = this.#keys.get(value);
      if (keys?.delete(key) && keys.size === 0) this.#keys.delete(value);
    }
    for (const value of listOf(current)) getOrCreate(this.#keys, value, () => new Set()).add(key);
  }
}

export function listOf(values: string | readonly string[] | undefined): readonly string[] {
  return typeof values === 'string' ? [values] : (values ?? []);
}

/**
 * Finds the objects whose selector matches some labels. Selectors are grouped by the label keys
 * that they fix, and a namespace has few such groups however many selectors it has.
 */
export class SelectorIndex<T extends KubeObject> implements Maintained<T> {
  readonly #selectorOf: (object: T) => LabelSelector | undefined;
  readonly #byFixedLabels: ValueIndex<T>;
  /** For each namespace, how many selectors fix each comma-separated list of keys. */
  readonly #groups = new Map<string, Map<string, number>>();

  constructor(
    objects: ReadonlyMap<string, T>,
    selectorOf: (object: T) => LabelSelector | undefined,
  ) {
    this.#selectorOf = selectorOf;
    this.#byFixedLabels = new ValueIndex(objects, (object) => {
      const group = this.#groupOf(object);
      const labels = selectorOf(object)?.matchLabels;
      return group === undefined ? undefined : signature(group, { ...object.metadata, labels });
    });
  }

  find({ metadata }: Labelled): T[] {
    return [...(this.#groups.get(metadata.namespace ?? '')?.keys() ?? [])]
      .flatMap((group) => this.#byFixedLabels.get(signature(group, metadata)))
      .filter((object) => matchesSelector(this.#selectorOf(object) ?? {}, metadata.labels));
  }

  update(key: string, before: T | undefined, after: T | undefined): void {
    this.#byFixedLabels.update(key, before, after);
    if (after) this.#tally(after, 1);
    if (before) this.#tally(before, -1);
  }

  #groupOf(object: T): string | undefined {
    const selector = this.#selectorOf(object);
    return (
      selector &&
      Object.keys(selector.matchLabels ?? {})
        .sort()
        .join()
    );
  }

  #tally(object: T, change: number): void {
    const group = this.#groupOf(object);
    if (group === undefined) return;
    const { namespace = '' } = object.metadata;
    const groups = getOrCreate(this.#groups, namespace, () => new Map());
    const count = (groups.get(group) ?? 0) + change;
    if (count > 0) groups.set(group, count);
    else groups.delete(group);
    if (groups.size === 0) this.#groups.delete(namespace);
  }
}

function signature(group: string, { namespace = '', labels }: Labelled['metadata']): string {
  return `${namespace} ${group} ${group
    .split(',')
    .map((key) => lookup(labels, key))
    .join()}`;
}
