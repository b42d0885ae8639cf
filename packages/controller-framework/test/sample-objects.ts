import { IndexedStore } from '../src/cache/indexed-store.js';
import type { Kind } from '../src/kinds/kind.js';
import { quietInstruments } from '../src/testing/connect.js';
import { type KubeObject, keyOf, type ObjectMeta } from '../src/values/object.js';

/** An object in the namespace `ns`, whose UID is its name. */
export function objectOf(
  { apiVersion, kind }: Kind,
  name: string,
  metadata: Partial<ObjectMeta> = {},
): KubeObject {
  const stored = { uid: name, resourceVersion: '1', creationTimestamp: '1970-01-01T00:00:00Z' };
  return { apiVersion, kind, metadata: { namespace: 'ns', name, ...stored, ...metadata } };
}

export function storeOf(kind: Kind, ...objects: KubeObject[]): IndexedStore<KubeObject> {
  const store = new IndexedStore(kind, quietInstruments().log);
  for (const object of objects) store.put(keyOf(object), object);
  return store;
}
