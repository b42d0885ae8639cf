// What holds a claim, a volume or an attributes class back from deletion.
import {
  hasFinalizer,
  isDeleting,
  type KubeObject,
  type NamespacedObject,
} from '@outtree/controller-framework';
import type { PersistentVolume, PersistentVolumeClaim } from '@outtree/controller-framework/kinds';
import type { PodView } from '../../views/pods.js';
import { mountsClaim, volumesNaming } from './claims.js';

/** A living object lacks the finalizer, or one that is being deleted still has it. */
export function needsAttention(object: KubeObject, finalizer: string): boolean {
  return isDeleting(object) === hasFinalizer(object, finalizer);
}

export type Holder = NamespacedObject & {
  readonly spec: Pick<PodView['spec'], 'nodeName' | 'volumes'>;
};

export function isShutDown({ metadata }: Holder): boolean {
  return metadata.deletionGracePeriodSeconds === 0;
}

/** A pod that is deleted in the foreground waits for its ephemeral claim, so must let go of it. */
export function holdsClaim(pod: Holder, claim: NamespacedObject): boolean {
  if (!pod.spec.nodeName) return false;
  return volumesNaming(pod, claim.metadata.name).some(
    (volume) => mountsClaim(pod, volume, claim) && !(volume.ephemeral && isShutDown(pod)),
  );
}

export function classesOfVolume({ spec }: PersistentVolume): string[] {
  return spec.volumeAttributesClassName ? [spec.volumeAttributesClassName] : [];
}

export function classesOfClaim({ spec, status }: PersistentVolumeClaim): string[] {
  return [
    spec.volumeAttributesClassName,
    status.currentVolumeAttributesClassName,
    status.modifyVolumeStatus?.targetVolumeAttributesClassName,
  ].filter((name): name is string => Boolean(name));
}
