import {
  annotationOf,
  compareText,
  isDeleting,
  keyOf,
  matchesSelector,
} from '@outtree/controller-framework';
import type {
  PersistentVolume,
  PersistentVolumeClaim,
  StorageClass,
} from '@outtree/controller-framework/kinds';
import { claimRefKey, storageIn } from '../claims.js';
import { BETA_CLASS, DEFAULT_CLASS_MARKS } from './names.js';

/** `undefined` asks for the default class, and the empty name for none. */
export function statedClassOf(
  object: PersistentVolume | PersistentVolumeClaim,
): string | undefined {
  return annotationOf(object, BETA_CLASS) ?? object.spec.storageClassName;
}

export function classOf(object: PersistentVolume | PersistentVolumeClaim): string {
  return statedClassOf(object) ?? '';
}

/** Of several defaults, the newest counts. */
export function defaultClassAmong(classes: readonly StorageClass[]): StorageClass | undefined {
  return classes
    .filter((each) => DEFAULT_CLASS_MARKS.some((mark) => annotationOf(each, mark) === 'true'))
    .sort(
      ({ metadata: a }, { metadata: b }) =>
        compareText(b.creationTimestamp, a.creationTimestamp) || compareText(a.name, b.name),
    )[0];
}

/** A reference without a UID reserves the volume for whichever claim has that name. */
export function isReservedFor(volume: PersistentVolume, claim: PersistentVolumeClaim): boolean {
  const uid = volume.spec.claimRef?.uid;
  return claimRefKey(volume) === keyOf(claim) && (!uid || uid === claim.metadata.uid);
}

export function modesDiffer(volume: PersistentVolume, claim: PersistentVolumeClaim): boolean {
  return (volume.spec.volumeMode ?? 'Filesystem') !== (claim.spec.volumeMode ?? 'Filesystem');
}

/** Why the volume cannot serve the claim, whatever their classes. */
function shortcoming(volume: PersistentVolume, claim: PersistentVolumeClaim): string | undefined {
  const [has, wants] = [volume.spec, claim.spec];
  if (isDeleting(volume)) return 'it is being deleted';
  if (modesDiffer(volume, claim)) return 'its volumeMode differs';
  if ((has.volumeAttributesClassName ?? '') !== (wants.volumeAttributesClassName ?? ''))
    return 'its volumeAttributesClassName differs';
  if ([...new Set(wants.accessModes)].some((mode) => !has.accessModes?.includes(mode)))
    return 'it lacks an access mode';
  if (storageIn(has.capacity).compare(storageIn(wants.resources?.requests)) < 0)
    return 'it is too small';
  return undefined;
}

export function mismatch(
  volume: PersistentVolume,
  claim: PersistentVolumeClaim,
): string | undefined {
  return classOf(volume) === classOf(claim) ? shortcoming(volume, claim) : 'its class differs';
}

/** A reservation overrides the claim's class and selector. */
export function reservedMatch<V extends PersistentVolume>(
  claim: PersistentVolumeClaim,
  volumes: readonly V[],
): V | undefined {
  const usable = volumes.filter(
    (volume) => isReservedFor(volume, claim) && !shortcoming(volume, claim),
  );
  // One that has the claim's UID is a binding that was begun.
  return tightest(usable.filter(({ spec }) => spec.claimRef?.uid)) ?? tightest(usable);
}

export function freeMatch<V extends PersistentVolume>(
  claim: PersistentVolumeClaim,
  volumes: readonly V[],
): V | undefined {
  return tightest(
    volumes.filter(
      (volume) =>
        isFree(volume) &&
        !mismatch(volume, claim) &&
        matchesSelector(claim.spec.selector ?? {}, volume.metadata.labels),
    ),
  );
}

export function isFree({ spec, status }: PersistentVolume): boolean {
  return !spec.claimRef && status.phase === 'Available';
}

/** The one that wastes least: the fewest access modes, and then the smallest. */
function tightest<V extends PersistentVolume>(volumes: readonly V[]): V | undefined {
  const compare = (a: V, b: V): number =>
    (a.spec.accessModes?.length ?? 0) - (b.spec.accessModes?.length ?? 0) ||
    storageIn(a.spec.capacity).compare(storageIn(b.spec.capacity)) ||
    compareText(a.metadata.name, b.metadata.name);
  return volumes.reduce<V | undefined>(
    (best, volume) => (best && compare(best, volume) <= 0 ? best : volume),
    undefined,
  );
}
