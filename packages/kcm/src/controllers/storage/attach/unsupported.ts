import type { PodView } from '../../../views/pods.js';
import { boundVolumeOf, diskOf, type VolumeStores } from '../disks.js';
import { driverForSource } from '../migrated-plugins.js';
import { type Notice, warning } from '../notices.js';
import { needsVolumes } from './survey.js';

/** For each volume of a waiting pod that needs attaching but has no name that kcm can work out. */
export function unsupportedVolumes(pod: PodView, stores: VolumeStores): Notice[] {
  if (pod.status.phase !== 'Pending' || !needsVolumes(pod)) return [];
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
