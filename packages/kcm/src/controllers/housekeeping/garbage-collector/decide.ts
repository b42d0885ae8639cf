import {
  type DeleteOptions,
  groupOf,
  hasFinalizer,
  isDeleting,
  type KubeObject,
  type ObjectName,
  type OwnerReference,
} from '@outtree/controller-framework';
import { remembering } from '../../../views/remembering.js';

export const ORPHAN = 'orphan';
export const FOREGROUND = 'foregroundDeletion';

/** `waiting` is being deleted in the foreground, and so waits for its dependents to go. */
export type OwnerState = 'alive' | 'waiting' | 'absent';

/** How long after the start an owner waits for the kinds to be listed, as upstream's does. */
const FIRST_LISTS_MS = 30_000;
const SOONEST_RECHECK_MS = 100;

/** Thousands of references can name one owner with thousands of finalizers. */
const waitsInForeground = remembering((object: KubeObject) => hasFinalizer(object, FOREGROUND));

export function awaitsDependents(object: KubeObject): boolean {
  return isDeleting(object) && waitsInForeground(object);
}

export function orphansDependents(object: KubeObject): boolean {
  return isDeleting(object) && hasFinalizer(object, ORPHAN);
}

/** What an object needs, as an owner that is being deleted or as a dependent. */
export function dutyOf(
  object: KubeObject,
  seesAllOwners: boolean,
): 'orphan-dependents' | 'await-dependents' | 'verify-owners' | undefined {
  if (orphansDependents(object)) return 'orphan-dependents';
  if (awaitsDependents(object)) return 'await-dependents';
  return isDeleting(object) || seesAllOwners ? undefined : 'verify-owners';
}

/** An owner in a namespace has no dependents outside it, whatever names its UID. */
export function mayOwn({ metadata: { namespace } }: KubeObject, dependent: KubeObject): boolean {
  return !namespace || dependent.metadata.namespace === namespace;
}

/** Where to look for an owner. There is no such place for a namespaced owner of a cluster-scoped object. */
export function ownerName(
  { metadata: { namespace } }: KubeObject,
  { name }: OwnerReference,
  { namespaced }: { readonly namespaced: boolean },
): ObjectName | undefined {
  if (!namespaced) return { name };
  return namespace ? { namespace, name } : undefined;
}

/** An owner's UID. An aggregated API may give none, and then only the name is left. */
export function ownerId({
  uid,
  kind,
  name,
}: Pick<OwnerReference, 'uid' | 'kind' | 'name'>): string {
  return uid || `${kind.toLowerCase()} ${name}`;
}

export function idOf({ kind, metadata: { uid, name } }: KubeObject): string {
  return ownerId({ uid, kind, name });
}

/**
 * Whether a write is sure to fail if the object has changed since it was cached. Outside
 * Kubernetes' own groups it may be of an aggregated API, which need not check or give versions.
 */
export function isGuardedByVersion({ apiVersion, metadata }: KubeObject): boolean {
  const group = groupOf(apiVersion);
  return Boolean(metadata.resourceVersion) && (!group.includes('.') || group.endsWith('.k8s.io'));
}

export function stateOf(reference: OwnerReference, owner: KubeObject | undefined): OwnerState {
  if (!owner || idOf(owner) !== ownerId(reference)) return 'absent';
  return awaitsDependents(owner) ? 'waiting' : 'alive';
}

/**
 * How long an owner waits before it looks again, while a kind is unlisted and so may hold its
 * dependents. Past the limit it goes on, since one broken kind must not hold every owner for good.
 */
export function waitForListsMs(sinceStartMs: number): number | undefined {
  const leftMs = FIRST_LISTS_MS - sinceStartMs;
  return leftMs > 0 ? Math.min(Math.max(sinceStartMs / 4, SOONEST_RECHECK_MS), leftMs) : undefined;
}

interface Verdict {
  /** The references that it should have, if not those that it has. */
  readonly ownerReferences?: readonly OwnerReference[];
  readonly deletion?: DeleteOptions['propagationPolicy'];
}

/** What becomes of an object whose owners, in the order of its references, are in these states. */
export function judge(
  object: KubeObject,
  owners: readonly OwnerState[],
  dependents: readonly KubeObject[],
): Verdict {
  const references = object.metadata.ownerReferences;
  if (!references || owners.every((state) => state === 'alive')) return {};
  if (owners.includes('alive'))
    return { ownerReferences: references.filter((_, position) => owners[position] === 'alive') };
  if (owners.includes('waiting') && dependents.length > 0) {
    // A dependent that already waits may be the owner itself, and the two would wait for ever.
    const mayCycle =
      dependents.some(awaitsDependents) &&
      references.some(({ blockOwnerDeletion }) => blockOwnerDeletion);
    const unblocked = references.map((reference) =>
      reference.blockOwnerDeletion ? { ...reference, blockOwnerDeletion: false } : reference,
    );
    return { ownerReferences: mayCycle ? unblocked : undefined, deletion: 'Foreground' };
  }
  return {
    deletion: hasFinalizer(object, ORPHAN)
      ? 'Orphan'
      : hasFinalizer(object, FOREGROUND)
        ? 'Foreground'
        : 'Background',
  };
}
