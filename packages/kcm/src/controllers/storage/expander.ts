import {
  annotationOf,
  type Controller,
  defineController,
  keyOf,
  reconcileKeys,
} from '@outtree/controller-framework';
import { PersistentVolume, PersistentVolumeClaim } from '@outtree/controller-framework/kinds';
import { areBound, claimRefKey, PRE_RESIZE_CAPACITY, storageIn } from './claims.js';
import { driverForSource } from './migrated-plugins.js';
import { normal, NoticeBoard } from './notices.js';

const RESIZER = 'volume.kubernetes.io/storage-resizer';

export function awaitsExpansion(claim: PersistentVolumeClaim, volume: PersistentVolume): boolean {
  if (claim.status.phase !== 'Bound' || !areBound(volume, claim)) return false;
  return (
    storageIn(claim.spec.resources?.requests).compare(storageIn(claim.status.capacity)) > 0 ||
    annotationOf(volume, PRE_RESIZE_CAPACITY) !== undefined
  );
}

export const expander: Controller = defineController({
  name: 'persistentvolume-expander-controller',
  aliases: ['persistentvolume-expander'],
  summary: 'Hands a claim that asks for more storage to the resizer of its CSI driver.',
  serviceAccount: 'expand-controller',
  eventSource: 'volume_expand',
  setup({ cache }) {
    const [volumes, claims] = [cache.of(PersistentVolume), cache.of(PersistentVolumeClaim)];
    const board = new NoticeBoard();
    return reconcileKeys()
      .named('volume_expand')
      .watches(claims, keyOf)
      .watches(volumes, claimRefKey)
      .withKey(async (key, context) => {
        const claim = claims.get(key);
        const volume = volumes.get(claim?.spec.volumeName ?? '');
        if (!claim || !volume || !awaitsExpansion(claim, volume))
          return board.show(key, [], context);
        const migratedTo = driverForSource(volume.spec);
        if (migratedTo && annotationOf(claim, RESIZER) !== migratedTo) {
          // The stock role may write only through the status.
          const patch = { metadata: { annotations: { [RESIZER]: migratedTo } } };
          await context.client.patch(PersistentVolumeClaim, claim, patch, {
            subresource: 'status',
          });
        }
        const resizer = migratedTo ?? volume.spec.csi?.driver ?? "the volume's provisioner";
        const message = `Waiting for ${resizer} to grow the volume; if this lasts, check that its resizer runs`;
        return board.show(key, [normal(claim, 'ExternalExpanding', message)], context);
      });
  },
});
