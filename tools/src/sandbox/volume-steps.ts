import { Taints } from '@outtree/cloud-provider-api';
import type { Client } from '@outtree/controller-framework';
import {
  CSINode,
  Node,
  PersistentVolume,
  PersistentVolumeClaim,
  Pod,
  ServiceAccount,
  StorageClass,
} from '@outtree/controller-framework/kinds';
import { runControllers, waitFor } from '@outtree/controller-framework/testing';
import {
  CSI_ZONE_KEY,
  handleOfUniqueName,
  IN_TREE_PLUGIN,
  parseVolumeId,
} from '@outtree/csi-migration';
import { ebsDriver } from './ebs-driver.js';
import { openVolumes } from './ebs.js';
import type { Sandbox } from './sandbox.js';
import type { Step } from './step.js';

type Stage = Pick<Sandbox, 'cluster' | 'cloud'>;

const DATABASE = { namespace: 'default', name: 'database' };
const ROLE = { 'outtree.io/role': 'database' };

async function addDatabaseNode({ cluster, cloud }: Stage, name: string): Promise<void> {
  const taints = ['database', Taints.uninitialized].map((key) => ({ key, effect: 'NoSchedule' }));
  const { nodeName } = await cloud.addMachine(name, {
    uninitialised: true,
    node: { labels: ROLE, taints },
  });
  await waitFor(
    'the driver to register',
    async () =>
      (await cluster.client.get(Node, { name: nodeName }))?.metadata.labels?.[CSI_ZONE_KEY],
  );
}

async function addDatabasePod(client: Client): Promise<void> {
  await waitFor('the default ServiceAccount', () =>
    client.get(ServiceAccount, { ...DATABASE, name: 'default' }),
  );
  await client.create(Pod, {
    metadata: DATABASE,
    spec: {
      nodeSelector: ROLE,
      tolerations: [{ operator: 'Exists', effect: 'NoSchedule' }],
      containers: [{ name: 'database', image: 'postgres' }],
      volumes: [{ name: 'data', persistentVolumeClaim: { claimName: DATABASE.name } }],
    },
  });
}

/** Holds once the pod's Node lists the volume, and EC2 has it on that instance alone. */
async function whereAttached({ cluster: { client }, cloud }: Stage): Promise<string[] | undefined> {
  const nodeName = (await client.get(Pod, DATABASE))?.spec.nodeName;
  const name = (await client.get(PersistentVolumeClaim, DATABASE))?.spec.volumeName;
  if (!nodeName || !name) return undefined;
  const volumeID = (await client.get(PersistentVolume, { name }))?.spec.awsElasticBlockStore
    ?.volumeID;
  if (!volumeID) return undefined;
  const { handle } = parseVolumeId(volumeID);
  const listed = (await client.get(Node, { name: nodeName }))?.status.volumesAttached ?? [];
  const { Volumes } = await cloud.aws.ec2.describeVolumes({ VolumeIds: [handle] });
  const holders = Volumes?.[0]?.Attachments?.map(({ InstanceId }) => InstanceId).join();
  const machine = cloud.machines.find((each) => each.nodeName === nodeName);
  const holds =
    holders === machine?.id && listed.some((each) => handleOfUniqueName(each.name) === handle);
  return holds ? [`${handle} is attached to ${holders ?? ''} (${nodeName})`] : undefined;
}

export const provisionedVolume = {
  title: 'A claim of an in-tree class gets an EBS volume, attached where its pod runs',
  async act(stage: Stage): Promise<void> {
    const { cluster, cloud } = stage;
    runControllers(cluster, [ebsDriver(await openVolumes(cluster, cloud))]);
    await addDatabaseNode(stage, 'database-1');
    await cluster.client.create(StorageClass, {
      metadata: { name: 'gp2' },
      provisioner: IN_TREE_PLUGIN,
      volumeBindingMode: 'WaitForFirstConsumer',
    });
    await cluster.client.create(PersistentVolumeClaim, {
      metadata: DATABASE,
      spec: {
        storageClassName: 'gp2',
        accessModes: ['ReadWriteOnce'],
        resources: { requests: { storage: '1Gi' } },
      },
    });
    await addDatabasePod(cluster.client);
  },
  observe: whereAttached,
} satisfies Step;

export const movedVolume = {
  title: 'That Node and its CSINode are removed, and the volume follows the pod',
  async act(stage: Stage): Promise<void> {
    const { client } = stage.cluster;
    const name = (await client.get(Pod, DATABASE))?.spec.nodeName ?? '';
    for (const kind of [Node, CSINode]) {
      const object = await client.get<Node | CSINode>(kind, { name });
      if (object) await client.delete(kind, object);
    }
    // Pod GC would do this too, but only after 40 seconds.
    const pod = await client.get(Pod, DATABASE);
    if (pod) await client.delete(Pod, pod, { gracePeriodSeconds: 0 });
    await addDatabaseNode(stage, 'database-2');
    await addDatabasePod(client);
  },
  observe: whereAttached,
} satisfies Step;
