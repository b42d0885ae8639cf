import type { Draft, StringMap } from '@outtree/controller-framework';
import type { PersistentVolume, StorageClass } from '@outtree/controller-framework/kinds';
import {
  CSI_DRIVER,
  IN_TREE_PLUGIN,
  MigrationAnnotations,
  storageClassToCsi,
  volumeToCsi,
} from '@outtree/csi-migration';
import { withStandardAffinity, withStandardTopologies } from './zone-key.js';

/** A PersistentVolume that can be created: it has nothing that the API server fills in. */
export type VolumeManifest = Pick<Draft<PersistentVolume>, 'metadata'> &
  Pick<PersistentVolume, 'spec'>;

type Metadata = VolumeManifest['metadata'];

const SERVER_FIELDS = [
  'uid',
  'resourceVersion',
  'creationTimestamp',
  'generation',
  'managedFields',
  'selfLink',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
];
/** They describe the in-tree object, and would be untrue of the native one. */
export const IN_TREE_ANNOTATIONS: readonly string[] = [
  MigrationAnnotations.migratedTo,
  'kubernetes.io/createdby',
  'kubectl.kubernetes.io/last-applied-configuration',
];
const IN_TREE_FINALIZER = 'kubernetes.io/pv-controller';

export function without<T extends object>(object: T, keys: readonly string[]): T {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key))) as T;
}

export function asManifest<T extends { readonly metadata: Metadata }>(object: T): T {
  return { ...without(object, ['status']), metadata: without(object.metadata, SERVER_FIELDS) };
}

/** The same EBS volume as the CSI driver itself would have described it. */
export function nativeVolume(volume: VolumeManifest, fallbackZone?: string): VolumeManifest {
  const translated = asManifest(withStandardAffinity(volumeToCsi(volume, { fallbackZone })));
  return { ...translated, metadata: nativeMetadata(translated.metadata) };
}

export function nativeClass(storageClass: Draft<StorageClass>): Draft<StorageClass> {
  const translated = asManifest(withStandardTopologies(storageClassToCsi(storageClass)));
  return { ...translated, provisioner: CSI_DRIVER, metadata: nativeMetadata(translated.metadata) };
}

function nativeMetadata(metadata: Metadata): Metadata {
  const { provisionedBy } = MigrationAnnotations;
  const kept: StringMap = without(metadata.annotations ?? {}, IN_TREE_ANNOTATIONS);
  const annotations =
    kept[provisionedBy] === IN_TREE_PLUGIN ? { ...kept, [provisionedBy]: CSI_DRIVER } : kept;
  const finalizers = metadata.finalizers?.filter((name) => name !== IN_TREE_FINALIZER) ?? [];
  return {
    ...without(metadata, ['annotations', 'finalizers']),
    ...(Object.keys(annotations).length > 0 && { annotations }),
    ...(finalizers.length > 0 && { finalizers }),
  };
}
