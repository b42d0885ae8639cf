import {
  controllerOf,
  groupBy,
  keyOf,
  type NamespacedObject,
  Quantity,
  type StringMap,
} from '@outtree/controller-framework';
import type { PersistentVolume, PersistentVolumeClaim } from '@outtree/controller-framework/kinds';
import { remembering } from '../../views/remembering.js';
import type { PodVolume } from '../../views/volume-message.js';

export type { PodVolume };
export type PodWithVolumes = NamespacedObject & {
  readonly spec: { readonly volumes?: readonly PodVolume[] };
};

/** A resizer leaves the old size here until the file system has grown too. */
export const PRE_RESIZE_CAPACITY = 'volume.alpha.kubernetes.io/pre-resize-capacity';

export function claimNameOf(pod: PodWithVolumes, volume: PodVolume): string | undefined {
  return volume.ephemeral
    ? `${pod.metadata.name}-${volume.name}`
    : volume.persistentVolumeClaim?.claimName;
}

export function claimKeyOf(pod: PodWithVolumes, volume: PodVolume): string | undefined {
  const name = claimNameOf(pod, volume);
  return name ? keyOf({ namespace: pod.metadata.namespace, name }) : undefined;
}

/** For `pods.index`: the keys of the claims that a pod names. */
export function claimKeysOf(pod: PodWithVolumes): string[] {
  return (pod.spec.volumes ?? []).flatMap((volume) => claimKeyOf(pod, volume) ?? []);
}

/** Those of the pod's volumes that name this claim. A pod can have thousands, each with a claim. */
export function volumesNaming(pod: PodWithVolumes, claimName: string): readonly PodVolume[] {
  return volumesByClaim(pod).get(claimName) ?? [];
}

const volumesByClaim = remembering((pod: PodWithVolumes) =>
  groupBy(pod.spec.volumes ?? [], (volume) => claimNameOf(pod, volume)),
);

/** An ephemeral volume never uses a claim that merely has its name. */
export function mountsClaim(
  pod: PodWithVolumes,
  volume: PodVolume,
  claim: NamespacedObject,
): boolean {
  return (
    claimNameOf(pod, volume) === claim.metadata.name &&
    (!volume.ephemeral || controllerOf(claim)?.uid === pod.metadata.uid)
  );
}

/** For `volumes.index`: the key of the claim that a volume is bound to or reserved for. */
export function claimRefKey({ spec: { claimRef } }: PersistentVolume): string | undefined {
  return claimRef && keyOf({ namespace: claimRef.namespace, name: claimRef.name ?? '' });
}

export function areBound(volume: PersistentVolume, claim: PersistentVolumeClaim): boolean {
  return (
    claim.spec.volumeName === volume.metadata.name &&
    volume.spec.claimRef?.uid === claim.metadata.uid
  );
}

export function storageIn(resources: StringMap | undefined): Quantity {
  return Quantity.parse(resources?.storage ?? 0);
}
