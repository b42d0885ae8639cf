import {
  annotationOf,
  type Cache,
  type Context,
  keyOf,
  type Loop,
  reconcile,
  splitKey,
} from '@outtree/controller-framework';
import { PersistentVolume, PersistentVolumeClaim } from '@outtree/controller-framework/kinds';
import { MigrationAnnotations } from '@outtree/csi-migration';
import { podsIn } from '../../../views/pods.js';
import { claimRefKey } from '../claims.js';
import { type Notice, NoticeBoard, warning } from '../notices.js';
import { unbound, withVolumeMigration } from './edits.js';
import type { Operations } from './operations.js';
import { Recycler, recycledVolumeName } from './recycler.js';
import type { RecyclerPods } from './recycler-pod.js';
import { isLetGo, reclaimOf, standingOf } from './volume-decision.js';
import { save, setPhase, type Volume } from './writes.js';

/** Keeps each volume's phase true, and reclaims it once its claim is gone. */
export function volumeLoop(
  cache: Cache,
  recyclerPods: RecyclerPods,
  resyncMs: number,
  operations: Operations,
): Loop {
  const [volumes, claims] = [cache.of(PersistentVolume), cache.of(PersistentVolumeClaim)];
  const pods = podsIn(cache);
  const reserved = volumes.index(claimRefKey);
  const recycler = new Recycler(pods, claims, recyclerPods);
  const board = new NoticeBoard();

  const settle = async (cached: Volume, context: Context): Promise<Notice[]> => {
    const { client } = context;
    let volume = await save(
      client.because('CsiMigration'),
      PersistentVolume,
      cached,
      withVolumeMigration(cached),
    );
    const claimKey = claimRefKey(volume) ?? '';
    let claim = claims.get(claimKey);
    // A provisioner deletes the disk of a released volume, so the cache's word is not enough.
    if (standingOf(volume, claim) === 'released' && !isLetGo(volume))
      claim = await client.get(PersistentVolumeClaim, splitKey(claimKey));
    const standing = standingOf(volume, claim);
    const reclaim = standing === 'released' ? reclaimOf(volume) : undefined;
    if (reclaim?.action !== 'recycle') await recycler.cancel(volume, context);

    if (standing === 'spurned')
      volume = await client
        .because('ClaimBoundElsewhere')
        .update(PersistentVolume, unbound(volume));
    if (standing === 'spurned' || standing === 'available')
      await setPhase(client, volume, 'Available');
    if (standing === 'bound') await setPhase(client, volume, 'Bound');
    if (standing === 'mismatched' && claim) {
      const message = `Volume ${volume.metadata.name} is reserved for claim ${claimKey}, but their volumeMode differs; recreate one of them`;
      return [volume, claim].map((target) => warning(target, 'VolumeMismatch', message));
    }
    if (reclaim && volume.spec.persistentVolumeReclaimPolicy === 'Delete')
      operations.begin(volume, 'delete', annotationOf(volume, MigrationAnnotations.provisionedBy));
    else operations.forget(volume);
    if (!reclaim) return [];

    if (reclaim.action === 'fail') {
      if (volume.status.phase !== 'Failed') operations.fail(volume);
      await setPhase(client, volume, 'Failed', reclaim.message);
      return [warning(volume, reclaim.reason, reclaim.message)];
    }
    if (!isLetGo(volume)) volume = await setPhase(client, volume, 'Released');
    return reclaim.action === 'recycle' ? recycler.advance(volume, context) : [];
  };

  return reconcile(volumes)
    .named('volumes')
    .resyncEvery(resyncMs)
    .backoff({ initialMs: 5, maxMs: 15_000 })
    .watches(claims, (claim) => reserved.get(keyOf(claim)).map(keyOf))
    .onChange(volumes, (before, after) => {
      if (before && !after) operations.finish(before);
    })
    .watches(pods, recycledVolumeName)
    .withKey(async (name, context) => {
      const volume = volumes.get(name);
      return board.show(name, volume ? await settle(volume, context) : [], context);
    });
}
