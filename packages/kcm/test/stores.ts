import {
  getOrCreate,
  groupOf,
  keyOf,
  type Kind,
  type KubeObject,
  type LabelSelector,
  matchesSelector,
} from '@outtree/controller-framework';

type Listener = (before?: KubeObject, after?: KubeObject) => void;

const typeOf = ({ apiVersion, kind }: Kind | KubeObject) => `${groupOf(apiVersion)} ${kind}`;

function selects(
  namespace: string | undefined,
  selector: LabelSelector | undefined,
  { metadata }: KubeObject,
) {
  return selector && metadata.namespace === namespace && matchesSelector(selector, metadata.labels);
}

/** As much of a `Store` as the tables need. Each query looks at every object. */
function storeOf(kind: Kind, initial: KubeObject[]) {
  const objects = new Map(initial.map((object) => [keyOf(object), object]));
  const listeners = new Set<Listener>();
  const list = () => [...objects.values()];
  return {
    kind,
    list,
    get: (key: string) => objects.get(key),
    index(indexer: (object: KubeObject) => string | string[] | undefined) {
      const get = (value: string) =>
        list().filter((each) => [indexer(each)].flat().includes(value));
      return { get, count: (value: string) => get(value).length };
    },
    matching: (namespace: string, selector: LabelSelector) =>
      list().filter((each) => selects(namespace, selector, each)),
    selecting: (
      target: KubeObject,
      selectorOf: (object: KubeObject) => LabelSelector | undefined,
    ) => list().filter((each) => selects(each.metadata.namespace, selectorOf(each), target)),
    subscribe(listener: Listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    put(key: string, after?: KubeObject) {
      const before = objects.get(key);
      if (after) objects.set(key, after);
      else objects.delete(key);
      for (const listener of listeners) listener(before, after);
    },
  };
}

/** A cache that holds these objects, with `change` in place of a watch. */
export function cacheOf(...objects: KubeObject[]) {
  const stores = new Map<string, ReturnType<typeof storeOf>>();
  const of = (kind: Kind) =>
    getOrCreate(stores, typeOf(kind), () =>
      storeOf(
        kind,
        objects.filter((each) => typeOf(each) === typeOf(kind)),
      ),
    );
  return {
    of,
    openMetadata: (kind: Kind) => ({ store: of(kind), close: () => undefined }),
    change(before?: KubeObject, after?: KubeObject) {
      const object = (after ?? before)!;
      stores.get(typeOf(object))!.put(keyOf(object), after);
    },
  };
}

/** A queue that lists what is added, as `KEY` or `KEY in DELAY`. */
export function listingQueue() {
  const added: string[] = [];
  const add = (key: string, delayMs?: number) => added.push(delayMs ? `${key} in ${delayMs}` : key);
  return { added, add };
}
