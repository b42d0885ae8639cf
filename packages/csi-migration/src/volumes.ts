import { TranslationError } from './errors.js';
import { CSI_DRIVER } from './names.js';
import type { CsiSource, EbsSource, InlineVolume, PersistentVolume } from './objects.js';
import { isAbsent } from './shape.js';
import { sourceToCsi, sourceToInTree } from './sources.js';
import { readTopology, topologyToCsi, topologyToInTree, withTopology } from './topology.js';

/** A PersistentVolume of the caller's own type, with another source. */
export type WithSource<Volume extends PersistentVolume, Source> = Omit<Volume, 'spec'> & {
  spec: Omit<NonNullable<Volume['spec']>, 'awsElasticBlockStore' | 'csi'> & Source;
};

export interface ToCsiOptions {
  /** The zone to require of a volume whose affinity and labels name none. */
  readonly fallbackZone?: string;
}

/** What stands for an inline volume. Its `spec` is a VolumeAttachment's `inlineVolumeSpec`. */
export interface InlinePersistentVolume {
  metadata: { name: string };
  spec: { csi: CsiSource; accessModes: string[]; volumeMode: string };
}

export function isMigratableVolume(volume: PersistentVolume): boolean {
  return !isAbsent(volume.spec?.awsElasticBlockStore);
}

export function isMigratableInlineVolume(volume: InlineVolume): boolean {
  return !isAbsent(volume.awsElasticBlockStore);
}

/**
 * A copy of an in-tree PersistentVolume with a `csi` source, and with its zone, from the affinity
 * or else the labels, required under the driver's key. The zone in the volume ID is not used.
 */
export function volumeToCsi<Volume extends PersistentVolume>(
  volume: Volume,
  { fallbackZone }: ToCsiOptions = {},
): WithSource<Volume, { csi: CsiSource }> {
  const csi = sourceToCsi(volume.spec?.awsElasticBlockStore, 'spec.awsElasticBlockStore');
  const topology = topologyToCsi(readTopology(volume), fallbackZone);
  return withSource(withTopology(volume, topology) as Volume, { csi });
}

/**
 * A copy of an EBS CSI PersistentVolume with an `awsElasticBlockStore` source, and with the zone and
 * region in its affinity and labels. CSI fields without an in-tree counterpart are lost.
 */
export function volumeToInTree<Volume extends PersistentVolume>(
  volume: Volume,
): WithSource<Volume, { awsElasticBlockStore: EbsSource }> {
  const awsElasticBlockStore = sourceToInTree(volume.spec?.csi, 'spec.csi');
  const topology = topologyToInTree(readTopology(volume));
  return withSource(withTopology(volume, topology) as Volume, { awsElasticBlockStore });
}

export function inlineVolumeToCsi(volume: InlineVolume): InlinePersistentVolume {
  const csi = sourceToCsi(volume.awsElasticBlockStore, 'awsElasticBlockStore');
  return {
    metadata: { name: `${CSI_DRIVER}-${csi.volumeHandle}` },
    // Even a read-only EBS volume attaches to one Node only.
    spec: { csi, accessModes: ['ReadWriteOnce'], volumeMode: 'Filesystem' },
  };
}

function withSource<Volume extends PersistentVolume, Source>(
  volume: Volume,
  source: Source,
): WithSource<Volume, Source> {
  const { awsElasticBlockStore, csi, ...spec } = volume.spec ?? {};
  if (awsElasticBlockStore && csi) {
    throw new TranslationError('Conflict', 'spec', 'has both awsElasticBlockStore and csi');
  }
  const translated = { ...volume, spec: { ...spec, ...source } };
  return structuredClone(translated) as WithSource<Volume, Source>;
}
