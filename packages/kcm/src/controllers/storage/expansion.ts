import { annotationOf, type StringMap } from '@outtree/controller-framework';
import type { PersistentVolume, PersistentVolumeClaim } from '@outtree/controller-framework/kinds';
import { areBound, PRE_RESIZE_CAPACITY, storageIn } from './claims.js';
import { driverForSource } from './migrated-plugins.js';
import { normal, type Notice, warning } from './notices.js';

const RESIZER = 'volume.kubernetes.io/storage-resizer';

export function awaitsExpansion(claim: PersistentVolumeClaim, volume: PersistentVolume): boolean {
  if (claim.status.phase !== 'Bound' || !areBound(volume, claim)) return false;
  return (
    storageIn(claim.spec.resources?.requests).compare(storageIn(claim.status.capacity)) > 0 ||
    annotationOf(volume, PRE_RESIZE_CAPACITY) !== undefined
  );
}

/** Names the resizer to people and, for an in-tree volume, in an annotation that the claim lacks. */
export function handOver(
  claim: PersistentVolumeClaim,
  { spec }: PersistentVolume,
  isNormal: boolean,
): { annotations: StringMap | undefined; notice: Notice } {
  const migratedTo = driverForSource(spec);
  const isUnmarked = migratedTo && annotationOf(claim, RESIZER) !== migratedTo;
  const resizer = migratedTo ?? spec.csi?.driver ?? "the volume's provisioner";
  const message = `Waiting for ${resizer} to grow the volume; if this lasts, check that its resizer runs`;
  return {
    annotations: isUnmarked ? { [RESIZER]: migratedTo } : undefined,
    notice: (isNormal || migratedTo ? normal : warning)(claim, 'ExternalExpanding', message),
  };
}
