import { annotationOf, isDeleting, UsageError } from '@outtree/controller-framework';
import type { PersistentVolume } from '@outtree/controller-framework/kinds';
import { isMigratableVolume, MigrationAnnotations, parseVolumeId } from '@outtree/csi-migration';
import { ebsIdOf } from '../../controllers/volumes/ebs.js';
import type { Conversion } from './conversion-record.js';
import { asManifest, IN_TREE_ANNOTATIONS, type VolumeManifest, without } from './native.js';

export function handleOf({ spec }: VolumeManifest): string | undefined {
  const id = ebsIdOf(spec);
  return id && parseVolumeId(id).handle;
}

/**
 * The volume as its owner has it, to make the target from. A run that was cut short may have
 * changed the live one's reclaim policy, or removed it. `undefined` means that nothing is to do.
 */
export function startingPoint(
  name: string,
  live: PersistentVolume | undefined,
  record: Conversion | undefined,
  rollback: boolean,
): VolumeManifest | undefined {
  const refuse = (problem: string): UsageError =>
    new UsageError(`PersistentVolume ${name} ${problem}`);
  const pending = record?.pending;
  if (pending) {
    if (!live || isDeleting(live)) return pending;
    if (handleOf(live) !== handleOf(pending))
      throw refuse('is no longer the volume whose conversion was begun; delete its record');
    const { persistentVolumeReclaimPolicy, claimRef } = pending.spec;
    return asManifest({ ...live, spec: { ...live.spec, persistentVolumeReclaimPolicy, claimRef } });
  }
  if (!live) throw refuse('does not exist');
  if (!handleOf(live)) throw refuse('is not an EBS volume');
  if (isMigratableVolume(live) === rollback) return undefined;
  if (rollback && (!record || handleOf(record.original) !== handleOf(live)))
    throw refuse('was not converted by this command, so there is no original to go back to');
  if (rollback && live.spec.volumeAttributesClassName)
    throw refuse('has a VolumeAttributesClass, which an in-tree volume cannot have');
  if (isDeleting(live)) throw refuse('is being deleted');
  if (live.status.phase !== 'Bound')
    throw refuse(`is ${live.status.phase ?? 'new'}, and only a Bound one can be converted`);
  return asManifest(live);
}

/** The original's source on today's volume, which may have grown or been relabelled since. */
export function restored(current: VolumeManifest, original: VolumeManifest): VolumeManifest {
  const theirs = [...IN_TREE_ANNOTATIONS, MigrationAnnotations.provisionedBy].flatMap((key) => {
    const value = annotationOf(original, key);
    return value === undefined ? [] : [[key, value] as const];
  });
  const { awsElasticBlockStore, nodeAffinity } = original.spec;
  const annotations = { ...current.metadata.annotations, ...Object.fromEntries(theirs) };
  return {
    ...current,
    metadata: { ...current.metadata, annotations },
    spec: { ...without(current.spec, ['csi']), awsElasticBlockStore, nodeAffinity },
  };
}
