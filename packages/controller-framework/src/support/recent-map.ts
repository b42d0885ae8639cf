/** Keeps at least the most recently used half of `capacity` entries, and forgets older ones. */
export class RecentMap<K, V> {
  readonly #capacity: number;
  #young = new Map<K, V>();
  #old = new Map<K, V>();

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  /** The entry for the key, made if there is none. */
  use(key: K, create: () => V): V {
    return this.set(key, this.get(key) ?? create());
  }

  get(key: K): V | undefined {
    return this.#young.get(key) ?? this.#old.get(key);
  }

  set(key: K, value: V): V {
    this.#young.set(key, value);
    if (this.#young.size >= this.#capacity / 2)
      [this.#old, this.#young] = [this.#young, new Map<K, V>()];
    return value;
  }

  delete(key: K): void {
    this.#young.delete(key);
    this.#old.delete(key);
  }
}
