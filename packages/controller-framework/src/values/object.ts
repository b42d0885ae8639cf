import { lookup, type StringMap } from './maps.js';

/** Ties an object to an owner in its own namespace, or to one that has no namespace. */
export interface OwnerReference {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly uid: string;
  readonly controller?: boolean;
  readonly blockOwnerDeletion?: boolean;
}

/** The metadata of a stored object. `managedFields` is dropped on reading, and kept by the server. */
export interface ObjectMeta {
  readonly name: string;
  readonly namespace?: string;
  readonly uid: string;
  readonly resourceVersion: string;
  readonly creationTimestamp: string;
  readonly generateName?: string;
  readonly generation?: number;
  readonly deletionTimestamp?: string;
  readonly deletionGracePeriodSeconds?: number | bigint;
  readonly labels?: StringMap;
  readonly annotations?: StringMap;
  readonly ownerReferences?: readonly OwnerReference[];
  readonly finalizers?: readonly string[];
}

/** What every stored object has, also when only its metadata or a projection is cached. */
export interface KubeObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: ObjectMeta;
}

/** A stored object of a kind that has namespaces. */
export interface NamespacedObject extends KubeObject {
  readonly metadata: ObjectMeta & { readonly namespace: string };
}

/** Where an object is. Its `metadata` will do. A kind that has namespaces needs the namespace. */
export interface ObjectName {
  readonly name: string;
  readonly namespace?: string;
}

/** `namespace/name`, or the bare name of a cluster-scoped object. Caches and queues use it. */
export function keyOf(target: ObjectName | { readonly metadata: ObjectName }): string {
  const { namespace, name } = 'metadata' in target ? target.metadata : target;
  return namespace ? `${namespace}/${name}` : name;
}

/** The reverse of `keyOf`. */
export function splitKey(key: string): ObjectName {
  const slash = key.indexOf('/');
  return slash < 0 ? { name: key } : { namespace: key.slice(0, slash), name: key.slice(slash + 1) };
}

/** The label's value. It is safe for any key, even `constructor`. */
export function labelOf(
  object: { readonly metadata?: { readonly labels?: StringMap } },
  key: string,
): string | undefined {
  return lookup(object.metadata?.labels, key);
}

/** The annotation's value. It is safe for any key, even `constructor`. */
export function annotationOf(
  object: { readonly metadata?: { readonly annotations?: StringMap } },
  key: string,
): string | undefined {
  return lookup(object.metadata?.annotations, key);
}

/** Its deletion has begun, and waits for finalizers or a grace period. */
export function isDeleting({ metadata }: KubeObject): boolean {
  return Boolean(metadata.deletionTimestamp);
}

/** Whether this copy of the object has the finalizer. */
export function hasFinalizer({ metadata }: KubeObject, finalizer: string): boolean {
  return metadata.finalizers?.includes(finalizer) ?? false;
}

/** The reference to the object's one controlling owner. */
export function controllerOf({
  metadata,
}: {
  readonly metadata: Partial<ObjectMeta>;
}): OwnerReference | undefined {
  return metadata.ownerReferences?.find(({ controller }) => controller);
}
