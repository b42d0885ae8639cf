import {
  getOrCreate,
  groupOf,
  keyOf,
  type Kind,
  type KubeObject,
} from '@outtree/controller-framework';
import { IndexedStore } from '../../controller-framework/src/cache/indexed-store.js';

const typeOf = ({ apiVersion, kind }: Kind | KubeObject) => `${groupOf(apiVersion)} ${kind}`;

/** A store only logs the failure of a listener, where a test would miss it. */
const rethrowing = {
  error(error: unknown) {
    throw error;
  },
};

/** A cache of real stores that hold these objects, with `change` in place of a watch. */
export function cacheOf(...objects: KubeObject[]) {
  const stores = new Map<string, IndexedStore<KubeObject>>();
  const of = (kind: Kind) =>
    getOrCreate(stores, typeOf(kind), () => {
      const store = new IndexedStore(kind, rethrowing as never);
      for (const each of objects) if (typeOf(each) === typeOf(kind)) store.put(keyOf(each), each);
      return store;
    });
  const change = (before?: KubeObject, after?: KubeObject) => {
    const object = (after ?? before)!;
    const store = stores.get(typeOf(object))!;
    store.announce(store.put(keyOf(object), after));
  };
  return {
    of,
    openMetadata: (kind: Kind) => ({ store: of(kind), close: () => undefined }),
    change,
  };
}

/** A queue that lists what is added, as `KEY` or `KEY in DELAY`. */
export function listingQueue() {
  const added: string[] = [];
  const add = (key: string, delayMs?: number) => added.push(delayMs ? `${key} in ${delayMs}` : key);
  return { added, add };
}
