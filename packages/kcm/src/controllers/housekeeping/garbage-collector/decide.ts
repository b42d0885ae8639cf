import {
  type DeleteOptions,
  hasFinalizer,
  isDeleting,
  type KubeObject,
  type ObjectName,
  type OwnerReference,
} from '@outtree/controller-framework';

export const ORPHAN = 'orphan';
export const FOREGROUND = 'foregroundDeletion';

/** `waiting` is being deleted in the foreground, and so waits for its dependents to go. */
export type OwnerState = 'alive' | 'waiting' | 'absent';

export function awaitsDependents(object: KubeObject): boolean {
  return isDeleting(object) && hasFinalizer(object, FOREGROUND);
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

export function blocksOwner({ metadata }: KubeObject, ownerUid: string): boolean {
  return (
    metadata.ownerReferences?.some(
      ({ uid, blockOwnerDeletion }) => uid === ownerUid && blockOwnerDeletion,
    ) ?? false
  );
}

export function stateOf(reference: OwnerReference, owner: KubeObject | undefined): OwnerState {
  if (owner?.metadata.uid !== reference.uid) return 'absent';
  return awaitsDependents(owner) ? 'waiting' : 'alive';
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
