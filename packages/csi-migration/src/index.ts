export { TranslationError, type TranslationReason } from './errors.js';
export {
  CSI_DRIVER,
  CSI_ZONE_KEY,
  csiDriverFor,
  IN_TREE_PLUGIN,
  inTreePluginFor,
  MigrationAnnotations,
} from './names.js';
export { nodeMigrationState, type NodeMigrationState } from './nodes.js';
export type {
  CsiNode,
  CsiSource,
  EbsSource,
  InlineVolume,
  PersistentVolume,
  StorageClass,
} from './objects.js';
export { regionOfZone } from './region.js';
export { storageClassToCsi } from './storage-classes.js';
export { affinityZones } from './topology.js';
export {
  canonicalUniqueName,
  handleOfUniqueName,
  parseVolumeId,
  type VolumeId,
} from './volume-id.js';
export {
  type InlinePersistentVolume,
  inlineVolumeToCsi,
  isMigratableInlineVolume,
  isMigratableVolume,
  type ToCsiOptions,
  volumeToCsi,
  volumeToInTree,
  type WithSource,
} from './volumes.js';
