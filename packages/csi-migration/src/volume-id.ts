import { CSI_DRIVER, IN_TREE_PLUGIN } from './names.js';
import { invalid } from './shape.js';

export interface VolumeId {
  /** What EC2 and the CSI driver call the volume. */
  readonly handle: string;
  /** Only a hint: Kubernetes never checks it. */
  readonly zone?: string;
}

const URL_FORM = /^aws:\/\/([^/]*)\/+(vol-[^/?#]*)\/*$/;

/**
 * Reads `aws://<zone>/vol-x`, `aws:///vol-x` and `vol-x`. Text without `aws://` is taken as the
 * handle, unchecked. `field` is for the error.
 */
export function parseVolumeId(volumeID: string, field = 'volumeID'): VolumeId {
  if (!volumeID.startsWith('aws://')) return { handle: volumeID };
  const [, zone, handle] = URL_FORM.exec(volumeID) ?? [];
  if (handle) return zone ? { handle, zone } : { handle };
  const forms = 'aws://<zone>/vol-<id>, aws:///vol-<id> or vol-<id>';
  throw invalid(field, `${JSON.stringify(volumeID)} is not of the form ${forms}`);
}

const IN_TREE_PREFIX = `${IN_TREE_PLUGIN}/`;
const CSI_PREFIX = `kubernetes.io/csi/${CSI_DRIVER}^`;

/**
 * The handle in a name from a Node's `status.volumesAttached` or `status.volumesInUse`, in-tree or
 * CSI. It is `undefined` for a name that is not an EBS volume's.
 */
export function handleOfUniqueName(uniqueName: string): string | undefined {
  if (uniqueName.startsWith(CSI_PREFIX)) return uniqueName.slice(CSI_PREFIX.length) || undefined;
  if (!uniqueName.startsWith(IN_TREE_PREFIX)) return undefined;
  const volumeID = uniqueName.slice(IN_TREE_PREFIX.length);
  return volumeID.startsWith('aws://') ? URL_FORM.exec(volumeID)?.[2] : volumeID || undefined;
}

/** Gives all the names of one EBS volume its CSI name. Other names are returned as they are. */
export function canonicalUniqueName(uniqueName: string): string {
  const handle = handleOfUniqueName(uniqueName);
  return handle === undefined ? uniqueName : CSI_PREFIX + handle;
}
