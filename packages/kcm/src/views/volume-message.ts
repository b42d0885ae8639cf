import type * as api from '@outtree/controller-framework/kinds';
import {
  flag,
  int32,
  labelSelector,
  listOf,
  type Message,
  partOf,
  quantities,
  someText,
  text,
  texts,
  unlessZero,
  type ValueOf,
  wholeOf,
} from '@outtree/controller-framework/protobuf';

type Template = NonNullable<api.EphemeralVolumeSource['volumeClaimTemplate']>;

const someFlag = unlessZero(flag);
/** Only whether it is there matters. */
const presence = partOf<object>()({});

export const reference = wholeOf<api.LocalObjectReference>({ name: [1, someText] });
export const inlinedReference = wholeOf<api.LocalObjectReference>({ name: [1, 1, someText] });

const withSecretAt = (number: number): Message<{ readonly secretRef?: api.LocalObjectReference }> =>
  wholeOf({ secretRef: [number, reference] });

/** A claim is made of it, so no field may be lost. */
const claimSpec = wholeOf<api.PersistentVolumeClaimSpec>({
  accessModes: [1, listOf(text)],
  resources: [
    2,
    wholeOf<api.VolumeResourceRequirements>({ limits: [1, quantities], requests: [2, quantities] }),
  ],
  volumeName: [3, someText],
  selector: [4, labelSelector],
  storageClassName: [5, text],
  volumeMode: [6, text],
  dataSource: [
    7,
    wholeOf<api.TypedLocalObjectReference>({
      apiGroup: [1, text],
      kind: [2, text],
      name: [3, text],
    }),
  ],
  dataSourceRef: [
    8,
    wholeOf<api.TypedObjectReference>({
      apiGroup: [1, text],
      kind: [2, text],
      name: [3, text],
      namespace: [4, text],
    }),
  ],
  volumeAttributesClassName: [9, text],
});

const claimTemplate = partOf<Template>()({
  metadata: [
    1,
    partOf<NonNullable<Template['metadata']>>()({ labels: [11, texts], annotations: [12, texts] }),
  ],
  spec: [2, claimSpec],
});

const ebs = wholeOf<api.AWSElasticBlockStoreVolumeSource>({
  volumeID: [1, text],
  fsType: [2, someText],
  partition: [3, unlessZero(int32)],
  readOnly: [4, someFlag],
});

const iscsi = partOf<api.ISCSIVolumeSource>()({
  targetPortal: [1, text],
  iqn: [2, text],
  lun: [3, int32],
  secretRef: [10, reference],
});

const fibreChannel = partOf<api.FCVolumeSource>()({
  targetWWNs: [1, listOf(text)],
  lun: [2, int32],
  wwids: [5, listOf(text)],
});

const projected = partOf<api.ProjectedVolumeSource>()({
  sources: [1, listOf(partOf<api.VolumeProjection>()({ secret: [1, inlinedReference] }))],
});

/** What kcm reads of a pod's volume: the claim, the disk or the Secrets that it names. */
export const volumeMessage = partOf<api.Volume>()({
  name: [1, text],
  emptyDir: [2, 2, presence],
  gcePersistentDisk: [2, 3, presence],
  awsElasticBlockStore: [2, 4, ebs],
  secret: [2, 6, partOf<api.SecretVolumeSource>()({ secretName: [1, someText] })],
  iscsi: [2, 8, iscsi],
  persistentVolumeClaim: [
    2,
    10,
    wholeOf<api.PersistentVolumeClaimVolumeSource>({
      claimName: [1, text],
      readOnly: [2, someFlag],
    }),
  ],
  rbd: [2, 11, withSecretAt(7)],
  flexVolume: [2, 12, withSecretAt(3)],
  cinder: [2, 13, withSecretAt(4)],
  cephfs: [2, 14, withSecretAt(5)],
  downwardAPI: [2, 16, presence],
  fc: [2, 17, fibreChannel],
  azureFile: [2, 18, partOf<api.AzureFileVolumeSource>()({ secretName: [1, text] })],
  configMap: [2, 19, presence],
  vsphereVolume: [2, 20, presence],
  azureDisk: [2, 22, presence],
  portworxVolume: [2, 24, presence],
  scaleIO: [2, 25, withSecretAt(3)],
  projected: [2, 26, projected],
  storageos: [2, 27, withSecretAt(5)],
  csi: [2, 28, partOf<api.CSIVolumeSource>()({ nodePublishSecretRef: [5, reference] })],
  ephemeral: [
    2,
    29,
    partOf<api.EphemeralVolumeSource>()({ volumeClaimTemplate: [1, claimTemplate] }),
  ],
});

export type PodVolume = ValueOf<typeof volumeMessage>;
