import { groupBy, type Index, type Store } from '@outtree/controller-framework';
import type { PersistentVolume, PersistentVolumeClaim } from '@outtree/controller-framework/kinds';
import { remembering } from '../../views/remembering.js';
import {
  claimKeyOf,
  claimKeysOf,
  claimRefKey,
  type PodVolume,
  type PodWithVolumes,
} from './claims.js';
import { csiIdOf, diskNameOfVolume, inlineDiskNameOf, inlineDiskNamesOf } from './disks.js';

/** By the key of their claim, or the name of their inline disk. */
const volumesBySource = remembering((pod: PodWithVolumes) =>
  groupBy(pod.spec.volumes ?? [], (volume) => claimKeyOf(pod, volume) ?? inlineDiskNameOf(volume)),
);

/** Finds, by index, which pods may use a disk and which disks a change concerns. */
export class DiskUsers<P extends PodWithVolumes> {
  readonly #byClaim: Index<P>;
  readonly #byInlineDisk: Index<P>;
  readonly #volumesByDisk: Index<PersistentVolume>;

  constructor(
    pods: Store<P>,
    private readonly volumes: Store<PersistentVolume>,
  ) {
    this.#byClaim = pods.index(claimKeysOf);
    this.#byInlineDisk = pods.index(inlineDiskNamesOf);
    this.#volumesByDisk = volumes.index(diskNameOfVolume);
  }

  volumesOf(diskName: string): PersistentVolume[] {
    return this.#volumesByDisk.get(diskName);
  }

  podsOf(diskName: string): P[] {
    const claimed = this.volumesOf(diskName).flatMap((volume) =>
      this.#byClaim.get(claimRefKey(volume) ?? ''),
    );
    return [...new Set([...claimed, ...this.#byInlineDisk.get(diskName)])];
  }

  /** Those of the pod's volumes that may be this disk. */
  podVolumesOf(pod: P, diskName: string): PodVolume[] {
    const claimKeys = this.volumesOf(diskName).flatMap((volume) => claimRefKey(volume) ?? []);
    return [...new Set([diskName, ...claimKeys])].flatMap(
      (source) => volumesBySource(pod).get(source) ?? [],
    );
  }

  diskOfVolumeNamed(name = ''): string | undefined {
    const volume = this.volumes.get(name);
    return volume && diskNameOfVolume(volume);
  }

  diskOfClaim({ spec }: PersistentVolumeClaim): string | undefined {
    return this.diskOfVolumeNamed(spec.volumeName);
  }

  disksOfDriver(driver: string): string[] {
    return [...this.#volumesByDisk.values(), ...this.#byInlineDisk.values()].filter(
      (name) => csiIdOf(name)?.driver === driver,
    );
  }
}
