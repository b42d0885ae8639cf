/** Labels, annotations and the like. Read a key that a user chose with `lookup`. */
export type StringMap = Readonly<Record<string, string>>;

/** Reads a key that a user chose. `map[key]` would find a `constructor` in every map. */
export function lookup<V>(
  map: Readonly<Record<string, V>> | undefined,
  key: string,
): V | undefined {
  return map && Object.hasOwn(map, key) ? map[key] : undefined;
}

/** The items by their keys. Groups and their items keep the order in which they came. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) getOrCreate(groups, keyOf(item), () => []).push(item);
  return groups;
}

/** The key's value, which is first made and stored if there is none. */
export function getOrCreate<K, V>(map: Map<K, V>, key: K, create: () => NoInfer<V>): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}
