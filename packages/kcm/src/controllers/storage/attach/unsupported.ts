import { changed, keyOf, type Loop, reconcileKeys } from '@outtree/controller-framework';
import type { PodView } from '../../../views/pods.js';
import { claimKeysOf } from '../claims.js';
import { boundVolumeOf, diskOf, type VolumeStores } from '../disks.js';
import { driverForSource } from '../migrated-plugins.js';
import { type Notice, NoticeBoard, warning } from '../notices.js';
import { needsVolumes, type Survey } from './survey.js';

/** For each volume that needs attaching but has no name that kcm can work out. */
export function unsupportedVolumes(pod: PodView, stores: VolumeStores): Notice[] {
  return (pod.spec.volumes ?? []).flatMap((volume) => {
    const source = boundVolumeOf(pod, volume, stores)?.spec ?? volume;
    const driver = driverForSource(source);
    if (!driver || source.azureFile || source.portworxVolume || diskOf(pod, volume, stores))
      return [];
    const problem = source.awsElasticBlockStore
      ? 'has a malformed volumeID; write it as aws://<zone>/vol-<id>'
      : `is of an in-tree type that kcm does not attach; use a PersistentVolume of ${driver}`;
    return warning(pod, 'FailedAttachVolume', `Volume ${volume.name} ${problem}`);
  });
}

/** Tells a pod why it waits for a volume that will never come. */
export function unsupportedLoop(survey: Survey): Loop {
  const board = new NoticeBoard();
  const users = survey.pods.index(claimKeysOf);
  const noticesOf = (pod: PodView | undefined): Notice[] =>
    pod?.status.phase === 'Pending' && needsVolumes(pod) ? unsupportedVolumes(pod, survey) : [];
  const keyIfAffected = (pod: PodView): string[] => (noticesOf(pod).length > 0 ? [keyOf(pod)] : []);
  return reconcileKeys()
    .named('unsupported_volumes')
    .watches(survey.pods, keyIfAffected, changed(needsVolumes))
    .watches(survey.claims, (claim) => users.get(keyOf(claim)).flatMap(keyIfAffected))
    .withKey((key, context) => board.show(key, noticesOf(survey.pods.get(key)), context));
}
