import { InstanceNotFoundError } from '@outtree/cloud-provider-api';
import { describe, expect, test } from 'vitest';
import { recordingCall, useAws } from './harness.js';

const world = useAws();
const call = recordingCall();
const named = (name: string, ...ips: string[]) => ({
  metadata: { name },
  status: { addresses: ips.map((address) => ({ type: 'InternalIP', address })) },
});

describe('instances', () => {
  test('describes a Node by provider ID, DNS name, instance ID, short name or address', async () => {
    const { id, node, providerID, privateIp, privateDnsName } =
      await world.cluster.launchInstance();
    const { instances } = await world.start();
    const nodes = [
      node,
      named(privateDnsName),
      named(`${id}.ec2.internal`),
      named(privateDnsName.split('.')[0]!),
      named('worker.example.com', privateIp),
    ];
    for (const each of nodes) {
      const metadata = await instances.metadata(each, call);
      expect(metadata).toMatchObject({ providerID, instanceType: 'm5.large' });
      expect(metadata.addresses[0]).toEqual({ type: 'InternalIP', address: privateIp });
    }
  });

  test('warns and does not guess between two instances, or about an untagged one', async () => {
    const [a, b] = [await world.cluster.launchInstance(), await world.cluster.launchInstance()];
    const untagged = await world.cluster.launchInstance({ tags: {} });
    const { instances } = await world.start();
    const asking = recordingCall();
    const twoFaced = named('worker', a.privateIp, b.privateIp);
    await expect(instances.metadata(twoFaced, asking)).rejects.toThrow(
      [a.id, b.id].sort().join(', '),
    );
    await expect(instances.state(named(untagged.privateDnsName), asking)).rejects.toThrow('lacks');
    expect(asking.warnings.map(({ reason }) => reason)).toEqual([
      'AmbiguousInstance',
      'InstanceNotTagged',
    ]);
  });

  test('reads the state afresh, and tells an invisible instance from a terminated one', async () => {
    const { id, node, privateDnsName } = await world.cluster.launchInstance();
    const { instances } = await world.start();
    const show = world.aws.faults.hide(id);
    expect(await instances.state(node, call)).toBe('not-found');
    await expect(instances.metadata(node, call)).rejects.toThrow(InstanceNotFoundError);
    show();
    await instances.metadata(node, call);
    expect(await instances.state(node, call)).toBe('running');
    await world.aws.ec2.stopInstances({ InstanceIds: [id] });
    expect(await instances.state(node, call)).toBe('shutdown');
    await world.aws.ec2.terminateInstances({ InstanceIds: [id] });
    expect(await instances.state(node, call)).toBe('terminated');
    expect(await instances.state(named(privateDnsName), call)).toBe('not-found');
    const foreign = { ...node, spec: { providerID: `gce://project/zone/${id}` } };
    expect(await instances.state(foreign, call)).toBe('foreign');
  });

  test('a failed read is an error, not an absent instance', async () => {
    const { node } = await world.cluster.launchInstance();
    const { instances } = await world.start();
    world.aws.faults.fail('DescribeInstances', { code: 'InternalError', status: 500 });
    await expect(instances.state(node, call)).rejects.toThrow('DescribeInstances failed: Internal');
    expect(world.count('DescribeInstances')).toBe(3);
  });

  test('batches concurrent lookups, 150 to a request', async () => {
    const { instances } = await world.start();
    const nodes = Array.from({ length: 400 }, (_, n) => named(`i-${10_000_000 + n}`));
    const states = await Promise.all(nodes.map((node) => instances.state(node, call)));
    expect(new Set(states)).toEqual(new Set(['not-found']));
    expect(world.count('DescribeInstances')).toBe(3);
  });

  test('serves Nodes that come one by one from a paged scan', async () => {
    const launched = [];
    for (let n = 0; n < 30; n++) launched.push(await world.cluster.launchInstance());
    world.aws.faults.intercept('DescribeInstances', (request, next) =>
      next({ ...request, params: { ...request.params, MaxResults: '20' } }),
    );
    const { instances, zones } = await world.start();
    for (const { privateDnsName, providerID } of launched) {
      expect(await instances.metadata(named(privateDnsName), call)).toMatchObject({ providerID });
      await zones.placement(named(privateDnsName), call);
    }
    expect(world.count('DescribeInstances')).toBe(9 + 2);
    expect(world.count('DescribeAvailabilityZones')).toBe(1);
    expect(world.count('DescribeInstanceTopology')).toBe(1);
  });

  test('a Fargate Node lives as long as its network interface', async () => {
    world.useOurPolicy();
    const { privateIp, zone } = await world.cluster.launchInstance();
    const { instances, zones, instanceTags } = await world.start();
    const node = named(`fargate-ip-${privateIp.replaceAll('.', '-')}.ec2.internal`);
    const metadata = await instances.metadata(node, call);
    expect(metadata.addresses[0]).toEqual({ type: 'InternalIP', address: privateIp });
    expect(metadata.instanceType).toBeUndefined();
    const initialised = { ...node, spec: { providerID: metadata.providerID } };
    expect(await instances.state(initialised, call)).toBe('running');
    expect(await zones.placement(node, call)).toMatchObject({ zone });
    expect(await instanceTags.add(node, { team: 'a' }, call)).toBe(false);
    expect(await instances.state(named('fargate-10.0.200.1'), call)).toBe('not-found');
  });
});

describe('zones', () => {
  test('labels the zone ID and the network layers', async () => {
    world.useOurPolicy();
    const { id, node } = await world.cluster.launchInstance({ instanceType: 'p4d.24xlarge' });
    expect(await (await world.start()).zones.placement(node, call)).toEqual({
      zone: 'us-east-1a',
      region: 'us-east-1',
      labels: {
        'topology.k8s.aws/zone-id': 'use1-az6',
        'topology.k8s.aws/network-node-layer-1': 'nn-top',
        'topology.k8s.aws/network-node-layer-2': 'nn-us-east-1a',
        'topology.k8s.aws/network-node-layer-3': `nn-${id}`,
      },
    });
  });

  test('a topology error holds up only the types that need it, and a denial none', async () => {
    const plain = await world.cluster.launchInstance();
    const gpu = await world.cluster.launchInstance({ instanceType: 'p4d.24xlarge' });
    const { zones } = await world.start();
    const mend = world.aws.faults.fail('DescribeInstanceTopology', { code: 'Broken' });
    await expect(zones.placement(gpu.node, call)).rejects.toThrow('Broken');
    expect(await zones.placement(plain.node, call)).toMatchObject({ zone: plain.zone });
    mend();
    world.logged = [];
    world.aws.faults.deny('DescribeInstanceTopology');
    await zones.placement(gpu.node, call);
    await zones.placement(gpu.node, call);
    expect(world.logged).toEqual([expect.stringContaining('ec2:DescribeInstanceTopology')]);
  });
});

test('adds and removes instance tags, writing only what differs', async () => {
  world.useOurPolicy();
  const { id, node } = await world.cluster.launchInstance();
  const { instanceTags } = await world.start();
  const keys = async () =>
    (await world.aws.ec2.describeTags({ Filters: [{ Name: 'resource-id', Values: [id] }] })).Tags!;
  for (let n = 0; n < 2; n++) expect(await instanceTags.add(node, { team: 'a' }, call)).toBe(true);
  expect(await keys()).toContainEqual(expect.objectContaining({ Key: 'team', Value: 'a' }));
  for (let n = 0; n < 2; n++) await instanceTags.remove(node, { team: 'a' }, call);
  expect(await keys()).toHaveLength(2);
  expect(world.mutations()).toEqual(['CreateTags', 'DeleteTags']);
});

describe('routes', () => {
  test('routes to instances that are no Nodes are listed, and stop nothing', async () => {
    const [vpn, a, b] = [
      await world.cluster.launchInstance({ tags: {} }),
      await world.cluster.launchInstance(),
      await world.cluster.launchInstance(),
    ];
    const RouteTableId = world.cluster.routeTableId;
    const { ec2 } = world.aws;
    await ec2.createRoute({
      RouteTableId,
      DestinationCidrBlock: '172.16.0.0/12',
      InstanceId: vpn.id,
    });
    const GatewayId = world.cluster.internetGatewayId;
    await ec2.createRoute({ RouteTableId, DestinationCidrBlock: '0.0.0.0/0', GatewayId });
    const { routes } = await world.start();
    const nodes = [a.node, named(b.privateDnsName)];
    await Promise.all(nodes.map((node, n) => routes.create(node, `100.96.${n}.0/24`, call)));

    const listed = await routes.list(nodes, call);
    expect(new Set(listed.map((route) => [route.destinationCidr, route.nodeName].join()))).toEqual(
      new Set([
        '172.16.0.0/12,',
        `100.96.0.0/24,${a.privateDnsName}`,
        `100.96.1.0/24,${b.privateDnsName}`,
      ]),
    );
    const Attribute = 'sourceDestCheck';
    const { SourceDestCheck } = await ec2.describeInstanceAttribute({
      InstanceId: a.id,
      Attribute,
    });
    expect(SourceDestCheck).toEqual({ Value: false });
    await expect(routes.create(a.node, '172.16.0.0/12', call)).rejects.toThrow('elsewhere');
  });

  test('replaces a blackhole, survives a lost reply, and spares a route that has moved', async () => {
    const [old, next] = [
      await world.cluster.launchInstance(),
      await world.cluster.launchInstance(),
    ];
    const { routes } = await world.start();
    await routes.create(old.node, '100.96.0.0/24', call);
    await world.aws.ec2.terminateInstances({ InstanceIds: [old.id] });
    const [stale] = await routes.list([next.node], call);
    expect(stale).toMatchObject({ blackhole: true, nodeName: undefined });

    world.aws.faults.loseReply('CreateRoute', { nth: 1 });
    await routes.create(next.node, '100.96.0.0/24', call);
    await routes.delete(stale!, call);
    const [current] = await routes.list([next.node], call);
    expect(current).toMatchObject({ target: next.id, blackhole: false });
    for (let n = 0; n < 2; n++) await routes.delete(current!, call);
    expect(await routes.list([], call)).toEqual([]);
  });

  test('uses every tagged route table, unless one is named', async () => {
    const { publicRouteTableId, routeTableId } = world.cluster;
    const Tags = [{ Key: 'KubernetesCluster', Value: 'demo' }];
    await world.aws.ec2.createTags({ Resources: [publicRouteTableId], Tags });
    const { node } = await world.cluster.launchInstance();
    const { routes: one } = await world.start({ RouteTableID: routeTableId });
    await one.create(node, '100.96.0.0/24', call);
    expect(await one.list([node], call)).toMatchObject([
      { table: routeTableId, incomplete: false },
    ]);
    const { routes: all } = await world.start();
    expect(await all.list([node], call)).toMatchObject([{ table: routeTableId, incomplete: true }]);
  });
});
