import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createCall, type Volumes } from '@outtree/cloud-provider-api';
import { labelOf } from '@outtree/controller-framework';
import { Node, PersistentVolume, VolumeAttachment } from '@outtree/controller-framework/kinds';
import { runControllers } from '@outtree/controller-framework/testing';
import { CSI_ZONE_KEY, parseVolumeId } from '@outtree/csi-migration';
import { ebsDriver } from './ebs-driver.js';
import { openVolumes } from './ebs.js';
import {
  archiveVolume,
  DATABASE,
  DRIVER_CONTROLLER,
  STORAGE_CLASS,
} from './migration-manifests.js';
import type { Sandbox } from './sandbox.js';
import { linesFor, type Step } from './step.js';
import { initialisedNodes } from './steps.js';

/** Leaves the file in the cluster's folder, where the guide's reader finds it. */
async function apply({ cluster }: Sandbox, name: string, text: string): Promise<void> {
  const path = join(cluster.folder, name);
  writeFileSync(path, text);
  await cluster.kubectl('apply', '--filename', path);
}

/** A volume on a stopped instance whose Node is gone, which only `check --fix` releases. */
async function strandVolume(sandbox: Sandbox, volumes: Volumes): Promise<void> {
  const { network, aws } = sandbox.cloud;
  const call = createCall({ signal: new AbortController().signal });
  const zone = network.zones[0].name;
  const instance = await network.launchInstance({ name: 'retired', zone });
  const { id } = await volumes.create({ name: 'archive', sizeGiB: 1, zone }, call);
  await volumes.attach(id, instance.node, call);
  await aws.ec2.stopInstances({ InstanceIds: [instance.id] });
  await apply(sandbox, 'archive.yaml', archiveVolume(zone, id));
}

const flawedDriver: Step = {
  title: 'The EBS CSI driver is installed without a budget, and a stopped instance holds a volume',
  async act(sandbox) {
    const volumes = await openVolumes(sandbox.cluster, sandbox.cloud);
    runControllers(sandbox.cluster, [ebsDriver(volumes)]);
    await apply(sandbox, 'driver.yaml', DRIVER_CONTROLLER);
    await strandVolume(sandbox, volumes);
  },
  observe: async ({ cluster }) =>
    linesFor(await cluster.client.list(Node), (node) => {
      const zone = labelOf(node, CSI_ZONE_KEY);
      return zone && `${node.metadata.name} has the driver, in ${zone}`;
    }),
};

const inTreeDatabase: Step = {
  title: 'The StatefulSet database runs on an in-tree EBS volume',
  async act(sandbox) {
    await apply(sandbox, 'class.yaml', STORAGE_CLASS);
    await apply(sandbox, 'database.yaml', DATABASE);
  },
  async observe({ cluster: { client } }) {
    const attachments = await client.list(VolumeAttachment);
    const volumes = await client.list(PersistentVolume);
    return linesFor(attachments, ({ spec, status }) => {
      const id = volumes.find(({ metadata }) => metadata.name === spec.source.persistentVolumeName)
        ?.spec.awsElasticBlockStore?.volumeID;
      return status.attached && id && `${parseVolumeId(id).handle} is attached to ${spec.nodeName}`;
    });
  },
};

/** They make the cluster that docs/ebs-migration.md begins with. */
export const migrationSteps: readonly Step[] = [initialisedNodes, flawedDriver, inTreeDatabase];
