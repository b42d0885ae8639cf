import type { Kind } from '../kinds/kind.js';
import type { KubeObject } from '../values/object.js';
import type { Store } from './store.js';

/** The stores of one kind in several namespaces, read as one. */
export function joinStores<T extends KubeObject>(
  kind: Kind,
  stores: readonly Store<T>[],
): Store<T> {
  return {
    kind,
    get synced() {
      return stores.every(({ synced }) => synced);
    },
    get size() {
      return stores.reduce((sum, { size }) => sum + size, 0);
    },
    get: (key) => stores.find((store) => store.get(key))?.get(key),
    list: () => stores.flatMap((store) => store.list()),
    keys: () => stores.flatMap((store) => store.keys()),
    index(indexer) {
      const indexes = stores.map((store) => store.index(indexer));
      return {
        get: (value) => indexes.flatMap((index) => index.get(value)),
        count: (value) => indexes.reduce((sum, index) => sum + index.count(value), 0),
        values: () => [...new Set(indexes.flatMap((index) => index.values()))],
      };
    },
    inNamespace: (namespace) => stores.flatMap((store) => store.inNamespace(namespace)),
    ownedBy: (owner) => stores.flatMap((store) => store.ownedBy(owner)),
    matching: (...question) => stores.flatMap((store) => store.matching(...question)),
    selecting: (...question) => stores.flatMap((store) => store.selecting(...question)),
    subscribe(listener) {
      const cancels = stores.map((store) => store.subscribe(listener));
      return () => {
        for (const cancel of cancels) cancel();
      };
    },
  };
}
