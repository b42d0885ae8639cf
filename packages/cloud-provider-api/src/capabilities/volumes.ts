import type { Call } from '../call.js';
import type { CloudNode, StringMap } from '../objects.js';

export interface VolumeRequest {
  /** Requests with the same name make one volume. */
  readonly name: string;
  readonly sizeGiB: number;
  readonly zone: string;
  /** The parameters of a StorageClass. */
  readonly parameters?: StringMap;
  readonly tags?: StringMap;
}

export interface VolumeAttachment {
  /** The provider ID of the machine. */
  readonly providerID: string;
  readonly device: string;
  readonly state: 'attaching' | 'attached' | 'detaching';
}

export interface Volume {
  readonly id: string;
  readonly sizeGiB: number;
  readonly zone: string;
  readonly attachments: readonly VolumeAttachment[];
}

/** Block volumes. Methods reject with `VolumeNotFoundError` unless they say otherwise. */
export interface Volumes {
  create(request: VolumeRequest, call: Call): Promise<Volume>;
  describe(id: string, call: Call): Promise<Volume>;
  /** Resolves to the device path once the volume is attached. */
  attach(id: string, node: CloudNode, call: Call): Promise<string>;
  /** Succeeds when the volume is not attached to that Node. */
  detach(id: string, node: CloudNode, call: Call): Promise<void>;
  /** Grows the volume to at least this size, and resolves to the size that it has. */
  resize(id: string, sizeGiB: number, call: Call): Promise<number>;
  /** Succeeds when the volume is already gone. */
  delete(id: string, call: Call): Promise<void>;
  /** The zone and region labels for the volume's PersistentVolume. */
  labels(id: string, call: Call): Promise<StringMap>;
}
