import { createHash } from 'node:crypto';
import type { Store } from '@outtree/controller-framework';
import type {
  PersistentVolume,
  PersistentVolumeClaim,
  VolumeAttachment,
} from '@outtree/controller-framework/kinds';
import { inlineVolumeToCsi, TranslationError } from '@outtree/csi-migration';
import {
  areBound,
  claimKeyOf,
  mountsClaim,
  type PodVolume,
  type PodWithVolumes,
} from './claims.js';

const CSI_PREFIX = 'kubernetes.io/csi/';

interface CsiId {
  readonly driver: string;
  readonly handle: string;
}

/** Storage that is attached to a Node, as one pod refers to it. */
export interface Disk {
  /** As in a Node's status. An in-tree EBS volume has its CSI name. */
  readonly name: string;
  /** What a person calls it: its PersistentVolume, or the pod's name for it. */
  readonly title: string;
  readonly isMultiNode: boolean;
  readonly source: VolumeAttachment['spec']['source'];
}

export interface VolumeStores {
  readonly claims: Pick<Store<PersistentVolumeClaim>, 'get'>;
  readonly volumes: Pick<Store<PersistentVolume>, 'get'>;
}

type Sources = Pick<PersistentVolume['spec'], 'csi' | 'awsElasticBlockStore' | 'iscsi' | 'fc'>;

/** The name by which kubelets know the storage, or `undefined` if kcm does not attach it. */
export function diskNameOf({ csi, awsElasticBlockStore, iscsi, fc }: Sources): string | undefined {
  if (csi) return `${CSI_PREFIX}${csi.driver}^${csi.volumeHandle}`;
  if (iscsi) return `kubernetes.io/iscsi/${iscsi.targetPortal}:${iscsi.iqn}:${iscsi.lun}`;
  if (fc?.targetWWNs?.length) return `kubernetes.io/fc/[${fc.targetWWNs.join(' ')}]:${fc.lun ?? 0}`;
  if (fc) return `kubernetes.io/fc/[${fc.wwids?.join(' ') ?? ''}]`;
  try {
    return awsElasticBlockStore && diskNameOf(inlineVolumeToCsi({ awsElasticBlockStore }).spec);
  } catch (error) {
    if (error instanceof TranslationError) return undefined;
    throw error;
  }
}

export function csiIdOf(diskName: string): CsiId | undefined {
  const caret = diskName.indexOf('^');
  if (!diskName.startsWith(CSI_PREFIX) || caret < 0) return undefined;
  return { driver: diskName.slice(CSI_PREFIX.length, caret), handle: diskName.slice(caret + 1) };
}

/** The kubelet derives the same name. */
export function attachmentName({ driver, handle }: CsiId, nodeName: string): string {
  return `csi-${createHash('sha256').update(`${handle}${driver}${nodeName}`).digest('hex')}`;
}

/** The PersistentVolume behind one of a pod's volumes, once its claim is bound. */
export function boundVolumeOf(
  pod: PodWithVolumes,
  podVolume: PodVolume,
  { claims, volumes }: VolumeStores,
): PersistentVolume | undefined {
  const key = claimKeyOf(pod, podVolume);
  const claim = key ? claims.get(key) : undefined;
  if (claim?.status.phase !== 'Bound' || !mountsClaim(pod, podVolume, claim)) return undefined;
  const volume = volumes.get(claim.spec.volumeName ?? '');
  return volume && areBound(volume, claim) ? volume : undefined;
}

/** An inline CSI volume is never attached. */
export function inlineDiskNameOf({
  awsElasticBlockStore,
  iscsi,
  fc,
}: PodVolume): string | undefined {
  return diskNameOf({ awsElasticBlockStore, iscsi, fc });
}

/** For `pods.index`. */
export function inlineDiskNamesOf(pod: PodWithVolumes): string[] {
  return (pod.spec.volumes ?? []).flatMap((volume) => inlineDiskNameOf(volume) ?? []);
}

/** For `volumes.index`. */
export function diskNameOfVolume({ spec }: PersistentVolume): string | undefined {
  return diskNameOf(spec);
}

export function diskOf(
  pod: PodWithVolumes,
  podVolume: PodVolume,
  stores: VolumeStores,
): Disk | undefined {
  const volume = boundVolumeOf(pod, podVolume, stores);
  const name = volume ? diskNameOfVolume(volume) : inlineDiskNameOf(podVolume);
  if (!name) return undefined;
  if (volume) {
    const title = volume.metadata.name;
    const isMultiNode = volume.spec.accessModes?.some((mode) => mode.endsWith('Many')) ?? false;
    return { name, title, isMultiNode, source: { persistentVolumeName: title } };
  }
  const inlineVolumeSpec = podVolume.awsElasticBlockStore && inlineVolumeToCsi(podVolume).spec;
  return {
    name,
    title: podVolume.name,
    isMultiNode: !inlineVolumeSpec,
    source: { inlineVolumeSpec },
  };
}

export function disksOf(pod: PodWithVolumes, stores: VolumeStores): Disk[] {
  return (pod.spec.volumes ?? []).flatMap((volume) => diskOf(pod, volume, stores) ?? []);
}
