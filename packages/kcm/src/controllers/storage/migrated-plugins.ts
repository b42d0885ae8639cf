import { CSI_DRIVER, IN_TREE_PLUGIN } from '@outtree/csi-migration';

/** The in-tree plugins whose work a CSI driver has taken over, by their field in a volume. */
const MIGRATED = [
  { field: 'awsElasticBlockStore', plugin: IN_TREE_PLUGIN, driver: CSI_DRIVER },
  { field: 'azureDisk', plugin: 'kubernetes.io/azure-disk', driver: 'disk.csi.azure.com' },
  { field: 'azureFile', plugin: 'kubernetes.io/azure-file', driver: 'file.csi.azure.com' },
  { field: 'cinder', plugin: 'kubernetes.io/cinder', driver: 'cinder.csi.openstack.org' },
  { field: 'gcePersistentDisk', plugin: 'kubernetes.io/gce-pd', driver: 'pd.csi.storage.gke.io' },
  { field: 'portworxVolume', plugin: 'kubernetes.io/portworx-volume', driver: 'pxd.portworx.com' },
  {
    field: 'vsphereVolume',
    plugin: 'kubernetes.io/vsphere-volume',
    driver: 'csi.vsphere.vmware.com',
  },
] as const;

export function driverForPlugin(name: string): string | undefined {
  return MIGRATED.find(({ plugin }) => plugin === name)?.driver;
}

/** Takes a PersistentVolume's spec, or one of a pod's volumes. */
export function driverForSource(source: object): string | undefined {
  return MIGRATED.find(({ field }) => field in source)?.driver;
}

export function isInTreePlugin(name: string): boolean {
  return name.startsWith('kubernetes.io/');
}
