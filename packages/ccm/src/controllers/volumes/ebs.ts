import type { Volumes } from '@outtree/cloud-provider-api';
import { UsageError } from '@outtree/controller-framework';
import type { PersistentVolume } from '@outtree/controller-framework/kinds';
import { CSI_DRIVER } from '@outtree/csi-migration';
import type { Cloud } from '../../cloud.js';

/** The ID as it is written, in-tree or CSI. It is `undefined` for every other kind of volume. */
export function ebsIdOf({
  awsElasticBlockStore,
  csi,
}: Pick<PersistentVolume['spec'], 'awsElasticBlockStore' | 'csi'>): string | undefined {
  return csi?.driver === CSI_DRIVER ? csi.volumeHandle : awsElasticBlockStore?.volumeID;
}

export function volumesOf({ name, provider }: Cloud): Volumes {
  if (!provider.volumes) throw new UsageError(`the provider ${name} has no volumes`);
  return provider.volumes;
}
