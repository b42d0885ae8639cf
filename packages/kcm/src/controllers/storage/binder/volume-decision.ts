import { annotationOf } from '@outtree/controller-framework';
import type { PersistentVolume, PersistentVolumeClaim } from '@outtree/controller-framework/kinds';
import { MigrationAnnotations } from '@outtree/csi-migration';
import { isInTreePlugin } from '../migrated-plugins.js';
import { modesDiffer } from './matching.js';

/**
 * - `binding`: its claim has yet to name it.
 * - `mismatched`: it never will, as their volume modes differ.
 * - `spurned`: its claim took another volume, so it is free again.
 */
type Standing = 'available' | 'binding' | 'mismatched' | 'bound' | 'spurned' | 'released';

/** `claim` is whichever has the name in the volume's `claimRef`. */
export function standingOf(
  volume: PersistentVolume,
  claim: PersistentVolumeClaim | undefined,
): Standing {
  const { claimRef, persistentVolumeReclaimPolicy } = volume.spec;
  if (!claimRef?.uid) return 'available';
  if (claim?.metadata.uid !== claimRef.uid) return 'released';
  if (!claim.spec.volumeName) return modesDiffer(volume, claim) ? 'mismatched' : 'binding';
  if (claim.spec.volumeName === volume.metadata.name) return 'bound';
  const wasProvisioned = annotationOf(volume, MigrationAnnotations.provisionedBy) !== undefined;
  return wasProvisioned && persistentVolumeReclaimPolicy === 'Delete' ? 'released' : 'spurned';
}

type Reclaim =
  | { readonly action: 'none' | 'recycle' }
  | { readonly action: 'fail'; readonly reason: string; readonly message: string };

/** What the binder does with a released volume. Only a provisioner ever deletes one. */
export function reclaimOf(volume: PersistentVolume): Reclaim {
  const { persistentVolumeReclaimPolicy: policy, csi, nfs, hostPath } = volume.spec;
  if (policy === 'Retain' || annotationOf(volume, MigrationAnnotations.migratedTo))
    return { action: 'none' };
  if (policy === 'Recycle') {
    const message = 'Only NFS and hostPath volumes can be recycled; set another reclaim policy';
    return (nfs ?? hostPath)
      ? { action: 'recycle' }
      : { action: 'fail', reason: 'VolumeFailedRecycle', message };
  }
  const provisioner = annotationOf(volume, MigrationAnnotations.provisionedBy);
  if (provisioner ? !isInTreePlugin(provisioner) : csi) return { action: 'none' };
  const message = 'No provisioner deletes this volume; remove its storage and then the volume';
  return { action: 'fail', reason: 'VolumeFailedDelete', message };
}

export function isLetGo({ status }: PersistentVolume): boolean {
  return status.phase === 'Released' || status.phase === 'Failed';
}
