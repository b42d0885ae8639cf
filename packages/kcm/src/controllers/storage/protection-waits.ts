import { isDeleting, type KubeObject, type Wait } from '@outtree/controller-framework';
import { type PersistentVolume, PersistentVolumeClaim } from '@outtree/controller-framework/kinds';
import { namesOf, refer, timeOf } from '../../waits.js';

export function heldClaimWait(claim: KubeObject, holders: readonly KubeObject[]): Wait {
  const staying = holders.filter((pod) => !isDeleting(pod));
  const pods = staying.length > 0 ? staying : holders;
  const wait = {
    reason: 'ClaimInUse',
    message: `It is deleted, and ${pods.length > 1 ? `the pods ${namesOf(pods)} still use` : `the pod ${namesOf(pods)} still uses`} it`,
    about: claim,
    objects: pods,
    since: timeOf(claim.metadata.deletionTimestamp),
  };
  if (staying.length === 0) return wait;
  return {
    ...wait,
    isFinal: true,
    remedy: 'Delete each pod that uses it, even one that has ended, or scale its workload down',
    risk: "The claim then goes, and with it the data if its volume's reclaim policy is Delete",
  };
}

export function boundVolumeWait({ metadata, spec }: PersistentVolume): Wait {
  const { namespace = '', name = '' } = spec.claimRef ?? {};
  return {
    reason: 'VolumeBound',
    message: `It is deleted, and is still bound to the claim ${namespace}/${name}`,
    objects: [refer(PersistentVolumeClaim, name, namespace)],
    since: timeOf(metadata.deletionTimestamp),
    remedy: 'Delete that claim, unless it is deleted already',
    risk:
      spec.persistentVolumeReclaimPolicy === 'Retain'
        ? 'Its pods lose the volume, though the disk is retained'
        : 'Its pods lose the volume, and its data is erased',
  };
}
