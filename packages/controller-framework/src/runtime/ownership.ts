import type { Store } from '../cache/store.js';
import type { Client } from '../client/client.js';
import { ignoring, isNotFound } from '../client/errors.js';
import { groupOf, type Kind } from '../kinds/kind.js';
import {
  controllerOf,
  isDeleting,
  type KubeObject,
  keyOf,
  type OwnerReference,
} from '../values/object.js';
import { type LabelSelector, matchesSelector } from '../values/selector.js';

/** The reference that makes `owner` an object's controller. */
export function controlledBy({ apiVersion, kind, metadata }: KubeObject): OwnerReference {
  return {
    apiVersion,
    kind,
    name: metadata.name,
    uid: metadata.uid,
    controller: true,
    blockOwnerDeletion: true,
  };
}

/** The key of the child's controller, if that is of this kind. The owner need not exist. */
export function controllerKey(
  child: KubeObject,
  { group, kind, namespaced }: Kind,
): string | undefined {
  const reference = controllerOf(child);
  if (reference?.kind !== kind) return undefined;
  const named = groupOf(reference.apiVersion);
  // Workloads moved from `extensions` to `apps`, and references that were written before remain.
  if (named !== group && !(named === 'extensions' && group === 'apps')) return undefined;
  return keyOf({
    name: reference.name,
    namespace: namespaced ? child.metadata.namespace : undefined,
  });
}

/** The child's controller in this store. Its UID decides, so a namesake does not count. */
export function controllerIn<T extends KubeObject>(
  owners: Store<T>,
  child: KubeObject,
): T | undefined {
  const reference = controllerOf(child);
  if (reference?.kind !== owners.kind.kind) return undefined;
  const namespace = owners.kind.namespaced ? child.metadata.namespace : undefined;
  const owner = owners.get(keyOf({ namespace, name: reference.name }));
  return owner?.metadata.uid === reference.uid ? owner : undefined;
}

/** The key that a change of the child concerns, also if its reference has a mistaken group. */
export function ownerKeyIn(owners: Store<KubeObject>, child: KubeObject): string | undefined {
  const owner = controllerIn(owners, child);
  return owner ? keyOf(owner) : controllerKey(child, owners.kind);
}

/** What `claimChildren` decides on: an owner, the store of its children, and its selector. */
export interface Claim<T extends KubeObject> {
  readonly owner: KubeObject;
  readonly ownerKind: Kind;
  readonly children: Pick<Store<T>, 'kind' | 'ownedBy' | 'matching'>;
  readonly selector: LabelSelector;
  /** A further test that a child must pass to be kept or adopted. */
  readonly belongs?: (child: T) => boolean;
  /** Children that fail this are neither returned, adopted nor released. */
  readonly considers?: (child: T) => boolean;
  /** Added to an adopted child, and removed from a released one. */
  readonly finalizer?: string;
}

/**
 * Resolves to the owner's children, after adopting orphans that match and releasing children that
 * no longer do. It adopts only if a live read shows that the owner is not being deleted, because
 * the garbage collector would delete the orphans, or orphan them again.
 */
export async function claimChildren<T extends KubeObject>(
  client: Client,
  claim: Claim<T>,
): Promise<T[]> {
  const {
    owner,
    ownerKind,
    children,
    selector,
    belongs = () => true,
    considers = () => true,
    finalizer,
  } = claim;
  const fits = (child: T): boolean =>
    matchesSelector(selector, child.metadata.labels) && belongs(child);
  const kept: T[] = [];
  const strays: T[] = [];
  for (const child of children.ownedBy(owner).filter(considers))
    (fits(child) ? kept : strays).push(child);
  if (isDeleting(owner)) return kept;
  const orphans = children
    .matching(owner.metadata.namespace, selector)
    .filter(
      (child) => !controllerOf(child) && !isDeleting(child) && considers(child) && belongs(child),
    );

  const relink = async (child: T, owned: boolean): Promise<T[]> => {
    const { ownerReferences = [], finalizers = [] } = child.metadata;
    const patch = {
      ownerReferences: [
        ...ownerReferences.filter(({ uid }) => uid !== owner.metadata.uid),
        ...(owned ? [controlledBy(owner)] : []),
      ],
      ...(finalizer && {
        finalizers: [
          ...finalizers.filter((name) => name !== finalizer),
          ...(owned ? [finalizer] : []),
        ],
      }),
    };
    const patched = await client
      .because(owned ? 'Adopted' : 'NoLongerSelected', owner)
      .patch(children.kind, child, { metadata: patch }, { ifUnchanged: true })
      .catch(ignoring(isNotFound));
    return patched ? [{ ...child, metadata: patched.metadata }] : [];
  };

  for (const stray of strays) await relink(stray, false);
  if (orphans.length === 0) return kept;
  const live = await client.get(ownerKind, owner.metadata);
  if (live?.metadata.uid !== owner.metadata.uid || isDeleting(live)) {
    throw new Error(
      `${ownerKind.kind} ${keyOf(owner)} is gone or being deleted, so it adopts nothing`,
    );
  }
  for (const orphan of orphans) kept.push(...(await relink(orphan, true)));
  return kept;
}
