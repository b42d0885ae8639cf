// Each departure from upstream, played by both under the fault that would make it wrong.

import { awsProvider } from '@outtree/aws-provider';
import { cloudControllerManager } from '@outtree/ccm';
import { Event, Node, Service } from '@outtree/controller-framework/kinds';
import {
  runControllers,
  startCluster,
  type TestCluster,
  waitFor,
} from '@outtree/controller-framework/testing';
import { afterEach, beforeAll, describe, expect, test } from 'vitest';
import { certificateArn } from '../../src/aws/index.js';
import { recordingCall, useAws } from './harness.js';
import { cloudFlags, startUpstream } from './oracle.js';
import { annotations, nameOf, NLB, type Suffixes, tcp, udp } from './services.js';
import { paths } from './traffic.js';

const world = useAws({ zones: 2 });
const program = cloudControllerManager({ name: 'ccm', version: '0', providers: [awsProvider] });

let cluster: TestCluster;
beforeAll(async () => {
  cluster = await startCluster();
  return () => cluster.stop();
});

const stops: (() => Promise<unknown>)[] = [];
afterEach(async () => {
  for (const stop of stops.splice(0)) await stop();
  const { client } = cluster;
  for (const service of await client.list(Service, { fieldSelector: { 'metadata.name': 'web' } })) {
    await client.patch(Service, service, { metadata: { finalizers: null } });
    await client.delete(Service, service);
  }
  for (const node of await client.list(Node)) await client.delete(Node, node);
});

type Manager = 'upstream' | 'ours';

async function start(manager: Manager, ...flags: string[]) {
  const running =
    manager === 'upstream'
      ? await startUpstream(cluster, world, ...flags)
      : runControllers(cluster, program, { args: [...flags, ...cloudFlags(cluster, world)] });
  stops.push(() => running.stop());
  return running;
}

async function addNode(podCIDR?: string) {
  const { node } = await world.cluster.launchInstance();
  const status = { conditions: [{ type: 'Ready', status: 'True' }] };
  await cluster.client.create(Node, { ...node, spec: { ...node.spec, podCIDR }, status });
  return node;
}

/** Resolves once the manager has made the load balancer. */
async function serve(manager: Manager, suffixes: Suffixes, ports = [tcp(80, 30080)]) {
  const { client } = cluster;
  const nodes = [await addNode()];
  const metadata = { namespace: 'default', name: 'web', annotations: annotations(suffixes) };
  const service = await client.create(Service, { metadata, spec: { type: 'LoadBalancer', ports } });
  const events = () =>
    client.list(Event, { fieldSelector: { 'involvedObject.uid': service.metadata.uid } });
  const ends = async () =>
    (await events())
      .filter(({ reason = '' }) => /^Ensured|Failed$/.test(reason))
      .reduce((sum, { count = 1 }) => sum + count, 0);
  const running = await start(manager, '--controllers=service');
  await waitFor('the first sync', async () => (await ends()) > 0);

  return {
    nodes,
    stop: () => running.stop(),
    paths: () => paths(world.aws, nameOf(service)),
    /** Resolves once a sync has ended since. */
    async edit(more: Suffixes, spec = {}) {
      const before = await ends();
      const change = { metadata: { annotations: annotations(more) }, spec };
      const edited = await client.patch(Service, service, change);
      await waitFor('the next sync', async () => (await ends()) > before);
      return edited;
    },
    warnings: async () =>
      (await events())
        .filter(({ type }) => type === 'Warning')
        .map(({ reason = '', message = '' }) => `${reason}: ${message}`)
        .join('\n'),
  };
}

async function targetStates() {
  const { elbv2 } = world.aws;
  const { TargetGroups } = await elbv2.describeTargetGroups({});
  const { TargetHealthDescriptions } = await elbv2.describeTargetHealth({
    TargetGroupArn: TargetGroups![0]!.TargetGroupArn,
  });
  return TargetHealthDescriptions!.map(({ TargetHealth }) => TargetHealth!.State);
}

describe.each<Manager>(['upstream', 'ours'])('%s', (manager) => {
  const isOurs = manager === 'ours';

  test('leaves an NLB as it is when the quota has no room for the trial of its successor', async () => {
    world.aws.settings.networkLoadBalancers = 1;
    const web = await serve(manager, NLB);
    const { networkLoadBalancers, targetGroups } = await world.aws.inventory();
    await web.edit({ internal: 'true', 'allow-replacement': 'true' });
    expect(await world.aws.inventory()).toMatchObject({ networkLoadBalancers, targetGroups });
    expect(await web.paths()).toEqual(['80>node-1:30080']);
    expect((await web.warnings()).includes('TooManyLoadBalancers')).toBe(isOurs);
    if (isOurs) await expect.poll(web.warnings).toContain('still public');
    else expect(await web.warnings()).toBe('');
  });

  test('has no healthy target for a UDP port where kube-proxy does not run', async () => {
    // Nothing listens for TCP on the node port, or on 10256.
    world.aws.settings.failsHealthCheck = ({ checkPort }) => [30053, 10256].includes(checkPort);
    await serve(manager, NLB, [udp(53, 30053)]);
    expect((await world.aws.inventory()).targetGroups).toMatchObject([
      { healthCheck: { protocol: 'TCP', port: isOurs ? '10256' : 'traffic-port' } },
    ]);
    expect(await targetStates()).toEqual(['unhealthy']);
    expect(await world.rules()).toContain('udp 30053 0.0.0.0/0');
  });

  test('speaks the new protocol to the Nodes though its targets never get healthy', async () => {
    const web = await serve(manager, { ...NLB, 'ssl-cert': certificateArn() });
    world.aws.settings.failsHealthCheck = ({ checkProtocol }) => checkProtocol === 'HTTPS';
    await web.edit({ 'backend-protocol': 'ssl', 'healthcheck-protocol': 'HTTPS' });
    expect((await world.aws.inventory()).targetGroups).toMatchObject([{ protocol: 'TLS' }]);
    expect(await targetStates()).toEqual(['unhealthy']);
    expect(await web.paths()).toEqual(['80>node-1:30080']);
    if (isOurs) await expect.poll(web.warnings).toContain('TargetsUnhealthy');
  });

  test.each([
    ['an NLB', NLB, true],
    ['a classic ELB', {}, isOurs],
  ])(
    'may leave the old port of %s open while its successor is refused',
    async (_, kind, isOpen) => {
      const web = await serve(manager, kind);
      await web.edit({ 'ssl-cert': `${certificateArn()}-typo` }, { ports: [tcp(443, 30080)] });
      expect(await web.paths()).toEqual(isOpen ? ['80>node-1:30080'] : []);
      expect(await web.warnings()).toContain('CertificateNotFound');
      if (isOurs) await expect.poll(web.warnings).toContain('PortNotClosed: port 80');
    },
  );

  test("takes no route from another cluster's table that is tagged by mistake", async () => {
    const { ec2 } = world.aws;
    const { publicRouteTableId: RouteTableId, clusterTag } = world.cluster;
    const { id: InstanceId } = await world.cluster.launchInstance({ name: 'theirs', tags: {} });
    for (const DestinationCidrBlock of ['10.244.0.0/24', '10.244.9.0/24'])
      await ec2.createRoute({ RouteTableId, InstanceId, DestinationCidrBlock });
    // In the Nodes' own table, such a route is a stale one.
    const stale = { InstanceId, DestinationCidrBlock: '10.244.8.0/24' };
    await ec2.createRoute({ ...stale, RouteTableId: world.cluster.routeTableId });
    const Tags = Object.entries(clusterTag).map(([Key, Value]) => ({ Key, Value }));
    await ec2.createTags({ Resources: [RouteTableId], Tags });
    for (const range of ['10.244.0.0/24', '10.244.1.0/24']) await addNode(range);

    const flags = ['--controllers=route', '--allocate-node-cidrs', '--cluster-cidr=10.244.0.0/16'];
    const running = await start(manager, ...flags);
    const routed = async () =>
      (await cluster.client.list(Node)).filter(({ status }) =>
        status.conditions?.some(({ reason }) => reason === 'RouteCreated'),
      );
    if (isOurs) await expect.poll(routed).toHaveLength(2);
    else await expect.poll(() => running.output()).toContain('multiple matching AWS route tables');
    const routes = (await world.aws.inventory()).routes
      .filter(({ destination }) => destination!.startsWith('10.244'))
      .map(({ table, destination, target }) => `${table} ${destination!} ${target}`);
    const added = [
      'private 10.244.0.0/24 node-2',
      'private 10.244.1.0/24 node-3',
      'public 10.244.1.0/24 node-3',
    ];
    expect(routes).toEqual(
      [
        'public 10.244.0.0/24 theirs',
        'public 10.244.9.0/24 theirs',
        ...(isOurs ? added : ['private 10.244.8.0/24 theirs']),
      ].sort(),
    );
  });
});

test('taking over applies none of the edits that upstream has ignored on an NLB', async () => {
  world.useOurPolicy();
  const web = await serve('upstream', { ...NLB, subnets: 'public-a' });
  const edited = await web.edit({
    subnets: 'public-a,public-b',
    'additional-resource-tags': 'team=web',
    'healthcheck-unhealthy-threshold': '5',
  });
  await web.stop();
  const { loadBalancers } = await world.start();
  const call = recordingCall();
  const { unapplied } = await loadBalancers.ensure(edited, web.nodes, call);
  expect(unapplied.map(({ reason }) => reason)).toEqual(Array(3).fill('SettingNotAdopted'));
  expect(call.changes).toEqual([]);
});
