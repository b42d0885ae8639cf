import {
  type DeleteOptions,
  hasFinalizer,
  isDeleting,
  type KubeObject,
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
  const references = object.metadata.ownerReferences ?? [];
  if (owners.every((state) => state === 'alive')) return {};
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
