import { deepEqual, ok } from 'node:assert/strict';
import { isConditionTrue } from '@outtree/controller-framework';
import {
  Node,
  PersistentVolume,
  StatefulSet,
  StorageClass,
} from '@outtree/controller-framework/kinds';
import { CSI_DRIVER, IN_TREE_PLUGIN } from '@outtree/csi-migration';
import type { RealCluster } from '../real-cluster.js';
import type { RealNode } from '../real-node.js';
import { until } from '../until.js';
import type { Check } from './check.js';
import { ask } from './traffic.js';
import { deploy, expose, remove, webPods, workloadOf } from './web.js';

const HOME = 'outtree.io/home';
const OUT_OF_SERVICE = 'node.kubernetes.io/out-of-service=nodeshutdown:NoExecute';
const PROVISIONERS = { csi: CSI_DRIVER, 'in-tree': IN_TREE_PLUGIN };
const STATELESS = 'stateless';

/** They run on the Node that has the label, and leave a failed one soon. */
const PLACEMENT = {
  nodeSelector: { [HOME]: 'yes' },
  tolerations: ['not-ready', 'unreachable'].map((state) => ({
    key: `node.kubernetes.io/${state}`,
    operator: 'Exists',
    effect: 'NoExecute',
    tolerationSeconds: 5,
  })),
};

/** Resolves to the address of a StatefulSet whose page is on a volume. */
async function addStore(cluster: RealCluster, name: string, provisioner: string): Promise<string> {
  const volumeBindingMode = 'WaitForFirstConsumer';
  await cluster.client.create(StorageClass, { metadata: { name }, provisioner, volumeBindingMode });
  const volumeMounts = [{ name: 'data', mountPath: '/www' }];
  const { metadata, spec } = workloadOf(webPods(name, PLACEMENT, { volumeMounts }));
  const claim = {
    storageClassName: name,
    accessModes: ['ReadWriteOnce'],
    resources: { requests: { storage: '1Gi' } },
  };
  await cluster.client.create(StatefulSet, {
    metadata,
    spec: { ...spec, volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim }] },
  });
  return expose(cluster, name);
}

/** Waits until the page has a line from each of these Nodes, in this order. */
async function untilWrittenOn(address: string, ...nodes: RealNode[]): Promise<void> {
  const wanted = nodes.map(({ name }) => name).join();
  await until(`the page at ${address} to be from ${wanted}`, async () => {
    const lines = (await ask(address).catch(() => '')).split('\n');
    return lines.map((line) => line.split(' ')[1]).join() === wanted;
  });
}

async function assertAttachedTo({ instance }: RealNode, { aws }: RealCluster): Promise<void> {
  const { Volumes = [] } = await aws.ec2.describeVolumes({
    Filters: [{ Name: 'size', Values: ['1'] }],
  });
  const holders = Volumes.map(({ Attachments }) => Attachments?.map((each) => each.InstanceId));
  deepEqual(holders, [[instance.id], [instance.id]]);
}

export const powerLoss: Check = {
  name: 'power',
  title: 'A Node loses power, and its pods, a CSI volume and an in-tree EBS volume move',
  async run(cluster) {
    const { client, aws } = cluster;
    const [first, second] = cluster.workers;
    ok(first && second);
    const label = (...args: string[]): Promise<string> =>
      cluster.kubectl(['label', 'node', ...args]);
    await label(first.name, `${HOME}=yes`);
    const stores = await Promise.all(
      Object.entries(PROVISIONERS).map(([name, by]) => addStore(cluster, name, by)),
    );
    const untilStoresWereOn = async (...nodes: RealNode[]): Promise<void> => {
      for (const address of stores) await untilWrittenOn(address, ...nodes);
      await assertAttachedTo(nodes.at(-1) ?? first, cluster);
    };
    const stateless = await deploy(cluster, webPods(STATELESS, PLACEMENT), 1);
    await untilStoresWereOn(first);
    const sources = (await client.list(PersistentVolume)).map(({ spec }) =>
      spec.awsElasticBlockStore ? 'in-tree' : 'csi',
    );
    deepEqual(sources.sort(), Object.keys(PROVISIONERS));

    await first.machine.powerOff();
    await label(second.name, `${HOME}=yes`);
    await untilWrittenOn(stateless, second);
    // For all that the cluster knows, that machine is still writing to them.
    await assertAttachedTo(first, cluster);
    await cluster.kubectl(['taint', 'node', first.name, OUT_OF_SERVICE]);
    await untilStoresWereOn(first, second);

    await first.powerOn();
    await until(`${first.name} to be ready again`, async () =>
      isConditionTrue((await client.get(Node, { name: first.name }))?.status.conditions, 'Ready'),
    );
    await cluster.kubectl(['taint', 'node', first.name, `${OUT_OF_SERVICE}-`]);

    await second.machine.powerOff();
    await aws.ec2.terminateInstances({ InstanceIds: [second.instance.id] });
    await untilWrittenOn(stateless, first);
    await untilStoresWereOn(first, second, first);
    ok(!(await client.get(Node, { name: second.name })), 'the Node outlived its instance');

    await remove(cluster, STATELESS, ...Object.keys(PROVISIONERS));
    return [
      `${first.name} lost power: its pods moved, and its volumes once it was marked out of service`,
      `it booted again, and ${second.name} lost power and was terminated`,
      'that Node was deleted, and both volumes moved back with all their data, with no help',
    ];
  },
};
