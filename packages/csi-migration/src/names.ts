export const IN_TREE_PLUGIN = 'kubernetes.io/aws-ebs';
export const CSI_DRIVER = 'ebs.csi.aws.com';

/** The Node label by which the CSI driver knows a zone. */
export const CSI_ZONE_KEY = 'topology.ebs.csi.aws.com/zone';

/** Written by other components. Translation leaves them as they are. */
export const MigrationAnnotations = {
  migratedTo: 'pv.kubernetes.io/migrated-to',
  provisionedBy: 'pv.kubernetes.io/provisioned-by',
  storageProvisioner: 'volume.kubernetes.io/storage-provisioner',
  betaStorageProvisioner: 'volume.beta.kubernetes.io/storage-provisioner',
  migratedPlugins: 'storage.alpha.kubernetes.io/migrated-plugins',
} as const;

/** The CSI driver that replaces an in-tree plugin, or `undefined` if this library has none. */
export function csiDriverFor(inTreePlugin: string): string | undefined {
  return inTreePlugin === IN_TREE_PLUGIN ? CSI_DRIVER : undefined;
}

/** The in-tree plugin that a CSI driver replaces, or `undefined` if this library has none. */
export function inTreePluginFor(csiDriver: string): string | undefined {
  return csiDriver === CSI_DRIVER ? IN_TREE_PLUGIN : undefined;
}
