import { type Call, createCall, Labels, type Volumes } from '@outtree/cloud-provider-api';
import {
  addFinalizer,
  annotationOf,
  type Cache,
  type Context,
  type Controller,
  defineController,
  isDeleting,
  labelOf,
  type Loop,
  messageOf,
  Quantity,
  reconcile,
  removeFinalizer,
} from '@outtree/controller-framework';
import {
  CSINode,
  Node,
  PersistentVolume,
  PersistentVolumeClaim,
  StorageClass,
  VolumeAttachment,
} from '@outtree/controller-framework/kinds';
import {
  CSI_DRIVER,
  CSI_ZONE_KEY,
  IN_TREE_PLUGIN,
  MigrationAnnotations,
  volumeToInTree,
} from '@outtree/csi-migration';

const ATTACHER_FINALIZER = 'external-attacher/ebs-csi-aws-com';
/** Lets a volume be detached after its Node and CSINode are gone. */
const NODE_ID = 'csi.alpha.kubernetes.io/node-id';
const BACKOFF = { initialMs: 200, maxMs: 2000 };
const GIB = 2 ** 30;

/**
 * A stand-in for the EBS CSI driver: it provisions, attaches and deletes. It also registers the
 * Nodes, unless they have real kubelets to do that.
 */
export function ebsDriver(volumes: Volumes, { realKubelets = false } = {}): Controller {
  const loops = [...(realKubelets ? [] : [registrar]), provisioner, deleter, attacher];
  return defineController({
    name: 'ebs-driver',
    eventSource: CSI_DRIVER,
    setup: ({ cache }) => loops.map((loop) => loop(cache, volumes)),
  });
}

function callIn({ signal }: Context): Call {
  return createCall({ signal });
}

function volumeIdOf({ csi, awsElasticBlockStore }: PersistentVolume['spec'] = {}): string {
  return csi?.volumeHandle ?? awsElasticBlockStore?.volumeID ?? '';
}

function registrar(cache: Cache): Loop {
  return reconcile(cache.of(Node))
    .named('registrar')
    .with(async (node, { client }) => {
      const [zone, nodeID] = [labelOf(node, Labels.zone), node.spec.providerID?.split('/').at(-1)];
      if (!zone || !nodeID || labelOf(node, CSI_ZONE_KEY)) return;
      const { name, uid } = node.metadata;
      const registration = {
        metadata: {
          name,
          annotations: { [MigrationAnnotations.migratedPlugins]: IN_TREE_PLUGIN },
          ownerReferences: [{ apiVersion: 'v1', kind: 'Node', name, uid }],
        },
        spec: { drivers: [{ name: CSI_DRIVER, nodeID, topologyKeys: [CSI_ZONE_KEY] }] },
      };
      await client.apply(CSINode, registration, { fieldManager: CSI_DRIVER, force: true });
      await client.patch(Node, node, { metadata: { labels: { [CSI_ZONE_KEY]: zone } } });
    });
}

function provisioner(cache: Cache, volumes: Volumes): Loop {
  const [nodes, classes] = [cache.of(Node), cache.of(StorageClass)];
  const existing = cache.of(PersistentVolume);
  return reconcile(cache.of(PersistentVolumeClaim))
    .named('provisioner')
    .backoff(BACKOFF)
    .with(async (claim, context) => {
      const { namespace, name: claimName, uid } = claim.metadata;
      const name = `pvc-${uid}`;
      const isAsked = annotationOf(claim, MigrationAnnotations.storageProvisioner) === CSI_DRIVER;
      if (!isAsked || claim.spec.volumeName || existing.get(name)) return;
      const { accessModes, volumeMode, storageClassName = '', resources } = claim.spec;
      const storageClass = classes.get(storageClassName);
      const selected = nodes.get(annotationOf(claim, 'volume.kubernetes.io/selected-node') ?? '');
      const zone = (selected ? [selected] : nodes.list())
        .map((node) => labelOf(node, CSI_ZONE_KEY))
        .find(Boolean);
      if (!storageClass || !zone) throw new Error('the class, or a Node with a zone, is missing');

      const sizeGiB = Math.ceil(
        Number(Quantity.parse(resources?.requests?.storage ?? 1).units) / GIB,
      );
      const { parameters, provisioner: provisionedBy, reclaimPolicy } = storageClass;
      const { id } = await volumes.create({ name, sizeGiB, zone, parameters }, callIn(context));
      const matchExpressions = [{ key: CSI_ZONE_KEY, operator: 'In', values: [zone] }];
      const native = {
        metadata: { name, annotations: { [MigrationAnnotations.provisionedBy]: provisionedBy } },
        spec: {
          accessModes,
          volumeMode,
          storageClassName,
          capacity: { storage: `${sizeGiB}Gi` },
          claimRef: { namespace, name: claimName, uid },
          persistentVolumeReclaimPolicy: reclaimPolicy,
          nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions }] } },
          csi: { driver: CSI_DRIVER, volumeHandle: id },
        },
      };
      // As the real one does, it answers an in-tree class with an in-tree volume.
      const draft = provisionedBy === IN_TREE_PLUGIN ? volumeToInTree(native) : native;
      await context.client.create(PersistentVolume, draft);
    });
}

function deleter(cache: Cache, volumes: Volumes): Loop {
  const { provisionedBy, migratedTo } = MigrationAnnotations;
  return reconcile(cache.of(PersistentVolume))
    .named('deleter')
    .backoff(BACKOFF)
    .with(async (volume, context) => {
      const isOurs = [provisionedBy, migratedTo].some(
        (key) => annotationOf(volume, key) === CSI_DRIVER,
      );
      const isUnwanted = volume.spec.persistentVolumeReclaimPolicy === 'Delete';
      if (!isOurs || !isUnwanted || volume.status.phase !== 'Released') return;
      await volumes.delete(volumeIdOf(volume.spec), callIn(context));
      await context.client.delete(PersistentVolume, volume);
    });
}

function attacher(cache: Cache, volumes: Volumes): Loop {
  const [csiNodes, existing] = [cache.of(CSINode), cache.of(PersistentVolume)];
  return reconcile(cache.of(VolumeAttachment))
    .named('attacher')
    .backoff(BACKOFF)
    .with(async (cached, context) => {
      const { client } = context;
      const { attacher: driver, nodeName, source } = cached.spec;
      if (driver !== CSI_DRIVER || (cached.status.attached && !isDeleting(cached))) return;
      const id = volumeIdOf(
        source.inlineVolumeSpec ?? existing.get(source.persistentVolumeName ?? '')?.spec,
      );
      const nodeId =
        annotationOf(cached, NODE_ID) ?? csiNodes.get(nodeName)?.spec.drivers[0]?.nodeID;
      const node = { metadata: { name: nodeName }, spec: { providerID: `aws:///${nodeId ?? ''}` } };
      const report = (status: object): Promise<unknown> =>
        client.patch(VolumeAttachment, cached, { status }, { subresource: 'status' });
      try {
        if (isDeleting(cached)) {
          if (nodeId) await volumes.detach(id, node, callIn(context));
        } else {
          if (!nodeId) throw new Error(`the driver is not registered on ${nodeName}`);
          await addFinalizer(client, VolumeAttachment, cached, ATTACHER_FINALIZER);
          await client.patch(VolumeAttachment, cached, {
            metadata: { annotations: { [NODE_ID]: nodeId } },
          });
          const devicePath = await volumes.attach(id, node, callIn(context));
          await report({ attached: true, attachError: null, attachmentMetadata: { devicePath } });
          return;
        }
      } catch (error) {
        await report({
          [isDeleting(cached) ? 'detachError' : 'attachError']: { message: messageOf(error) },
        });
        throw error;
      }
      await removeFinalizer(client, VolumeAttachment, cached, ATTACHER_FINALIZER);
    });
}
