import { setTimeout as sleep } from 'node:timers/promises';
import { Annotations, Taints } from '@outtree/cloud-provider-api';
import { findCondition } from '@outtree/controller-framework';
import { Node } from '@outtree/controller-framework/kinds';
import { beforeAll, beforeEach, expect, it, onTestFinished } from 'vitest';
import { type Harness, startHarness, NO_CHANGES } from './harness.js';

let h: Harness;
beforeAll(async () => {
  h = await startHarness();
  return () => h.cluster.stop();
});
beforeEach(() => h.cluster.kubectl('delete', 'nodes', '--all').then(() => undefined));

const node = (name: string) => h.client.get(Node, { name });
const isNew = async (name: string) =>
  (await node(name))?.spec.taints?.some(({ key }) => key === Taints.uninitialized) ?? false;
const uninitialised = [{ key: Taints.uninitialized, effect: 'NoSchedule' }];

it('judges --cluster-cidr only if it makes routes', async () => {
  const ranges = '--cluster-cidr=10.1.0.0/16,10.2.0.0/16';
  expect(await h.command('plan', ranges, '--configure-cloud-routes=false')).toMatchObject({
    code: 0,
  });
  expect(await h.command('plan', ranges)).toMatchObject({
    code: 1,
    output: expect.stringContaining('--cluster-cidr: expected at most one IPv4') as string,
  });
});

it('initialises a Node with the default flags, under its own ServiceAccount, and says once that routes are off', async () => {
  const ccm = h.run('--use-service-account-credentials');
  const { nodeName, providerID, privateIp, zone } = await h.cloud.addMachine('plain', {
    uninitialised: true,
  });
  await expect.poll(() => isNew(nodeName)).toBe(false);

  const { metadata, spec, status } = (await node(nodeName))!;
  expect(spec.providerID).toBe(providerID);
  expect(metadata.labels).toMatchObject({
    'node.kubernetes.io/instance-type': 'm5.large',
    'beta.kubernetes.io/instance-type': 'm5.large',
    'topology.kubernetes.io/zone': zone,
    'failure-domain.beta.kubernetes.io/region': 'us-east-1',
    'topology.k8s.aws/zone-id': expect.stringMatching(/^use1-/) as string,
  });
  expect(status.addresses?.[0]).toEqual({ type: 'InternalIP', address: privateIp });
  await expect.poll(() => h.events(nodeName)).toContain('Normal Synced');
  expect(ccm.output().match(/routes are off/g)).toHaveLength(1);
});

it("leaves a Node uninitialised while its kubelet's IP is not the machine's, and repairs its addresses later", async () => {
  const ccm = h.run();
  const annotations = { [Annotations.providedNodeIp]: '192.0.2.9' };
  const { nodeName, privateIp } = await h.cloud.addMachine('mistyped', {
    uninitialised: true,
    node: { annotations },
  });
  await expect.poll(() => h.events(nodeName)).toContain(`--node-ip to one of ${privateIp}`);
  expect(await isNew(nodeName)).toBe(true);

  await h.client.patch(Node, (await node(nodeName))!, {
    metadata: { annotations: { [Annotations.providedNodeIp]: privateIp } },
  });
  await expect.poll(() => isNew(nodeName)).toBe(false);
  await h.client.patch(
    Node,
    (await node(nodeName))!,
    { status: { addresses: null } },
    { subresource: 'status' },
  );
  await sleep(200);
  ccm.clock.advance(5 * 60_000);
  await expect
    .poll(async () => (await node(nodeName))?.status.addresses?.[0]?.address)
    .toBe(privateIp);
});

it('spares a new Node whose instance EC2 does not show yet, and initialises it later', async () => {
  const { id, providerID } = await h.cloud.network.launchInstance();
  const show = h.aws.faults.hide(id);
  await h.kubelets.addNode('hidden', { providerID, taints: uninitialised });
  h.kubelets.setNodeState('hidden', 'not-ready');
  const ccm = h.run('--node-monitor-period=100ms');
  await expect.poll(() => h.events('hidden')).toContain('NodeInitializationFailed');
  ccm.clock.advance(30_000);
  await sleep(1500);
  show();
  ccm.clock.advance(30_000);
  await expect
    .poll(async () => (await node('hidden'))?.metadata.labels)
    .toHaveProperty(['topology.kubernetes.io/zone']);
});

it('deletes a dead Node without a provider ID after the grace period, but none from elsewhere, and none while EC2 fails', async () => {
  const { id, privateDnsName } = await h.cloud.network.launchInstance();
  await h.aws.ec2.terminateInstances({ InstanceIds: [id] });
  await h.kubelets.addNode(privateDnsName, { taints: uninitialised });
  await h.kubelets.addNode('other-cloud', {
    providerID: 'gce://project/zone/i-0123456789abcdef0',
    taints: uninitialised,
  });
  await h.kubelets.addNode('on-premises');
  for (const name of [privateDnsName, 'other-cloud', 'on-premises'])
    h.kubelets.setNodeState(name, 'not-ready');
  const names = async () => (await h.client.list(Node)).map(({ metadata }) => metadata.name);

  const recover = h.aws.faults.fail('DescribeInstances', { code: 'AuthFailure' });
  const ccm = h.run('--controllers=cloud-node-lifecycle', '--node-monitor-period=100ms', '-v=4');
  await expect.poll(() => ccm.output()).toContain('Started controller');
  ccm.clock.advance(2 * 60_000);
  await expect.poll(() => ccm.output().match(/Reconcile failed/g)?.length).toBeGreaterThan(5);
  expect(await names()).toHaveLength(3);
  recover();
  await expect.poll(names).toEqual(['on-premises', 'other-cloud']);
});

it("routes new Nodes past a foreign route, which it keeps, and removes an ex-Node's", async () => {
  const { network } = h.cloud;
  for (const [name, DestinationCidrBlock] of Object.entries({
    vpn: '172.16.0.0/12',
    former: '10.244.9.0/24',
  })) {
    const { id } = await network.launchInstance({ name });
    await h.aws.ec2.createRoute({
      RouteTableId: network.routeTableId,
      DestinationCidrBlock,
      InstanceId: id,
    });
  }
  h.run('--cluster-cidr=10.244.0.0/16', '--use-service-account-credentials');
  for (const number of [1, 2, 3]) {
    const { nodeName } = await h.cloud.addMachine(`routed-${number}`);
    await h.client.patch(Node, (await node(nodeName))!, {
      spec: { podCIDR: `10.244.${number}.0/24` },
    });
  }
  const unavailable = async () =>
    (await h.client.list(Node)).map(
      ({ status }) => findCondition(status.conditions, 'NetworkUnavailable')?.status,
    );
  await expect.poll(unavailable).toEqual(['False', 'False', 'False']);
  const targets = (await h.aws.inventory()).routes
    .filter(({ table }) => table === 'private')
    .map(({ target }) => target);
  expect(targets.sort()).toEqual(['routed-1', 'routed-2', 'routed-3', 'vpn']);
});

it("tags a Node's instance once, and untags it when the Node goes", async () => {
  h.usePolicy('outtree');
  h.aws.faults.clear();
  onTestFinished(h.aws.faults.allowOnlyDocumentedPolicy('DeleteTags'));
  const { id, nodeName } = await h.cloud.addMachine('tagged');
  const flags = ['--controllers=tagging', '--tags=team=a,env=prod', '--resources=instance'];
  const tags = async () =>
    (await h.aws.ec2.describeTags({ Filters: [{ Name: 'resource-id', Values: [id] }] })).Tags?.map(
      ({ Key }) => Key,
    );
  h.run(...flags);
  await expect
    .poll(async () => (await node(nodeName))?.metadata.labels?.['k8s.io/cloud-provider-aws'])
    .toBe('981a1efd09b0732c5085e6df56d38e94');
  expect(await tags()).toEqual(expect.arrayContaining(['team', 'env']));
  expect(await h.command('plan', ...flags)).toEqual({ code: 0, output: NO_CHANGES });

  await h.cluster.kubectl('delete', 'node', nodeName);
  await expect.poll(tags).not.toContain('team');
});
