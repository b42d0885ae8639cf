import { findCondition } from '@outtree/controller-framework';
import { Node } from '@outtree/controller-framework/kinds';
import { expect, it, onTestFinished } from 'vitest';
import { createService } from '../../src/parity/fixtures/load-balancers.js';
import { useOneService } from './balancers.js';

const w = useOneService();

it('syncs only the Service that selects by the label that a Node gets', async () => {
  const machine = await w.addMachine('edge');
  const ccm = w.run();
  const reconciles = (name: string) =>
    ccm.output().match(new RegExp(`"Reconciled".*default/${name}"`, 'g'))?.length;
  await createService(w.h.client, 'default', 'bystander', 9);
  await expect.poll(() => reconciles('bystander')).toBeGreaterThan(1);
  await w.serve({ annotations: { type: 'nlb', 'target-node-labels': 'edge' } }, ccm);
  const before = reconciles('bystander');

  // Had the first label woken the bystander, its turn would have come before the other's.
  await machine.patchNode({ metadata: { labels: { team: 'a' } } });
  await w.after(ccm, () => machine.patchNode({ metadata: { labels: { edge: 'yes' } } }));
  expect(w.mutations()).toContain('RegisterTargets');
  expect(w.h.aws.calls.filter(({ service }) => service === 'elb')).toEqual([]);
  expect(reconciles('bystander')).toBe(before);
  await w.h.cluster.kubectl('delete', 'service', 'bystander');
  await w.h.cluster.kubectl('delete', 'services', '--field-selector=spec.type=LoadBalancer');
});

it('keeps pod routes in every tagged table, each of which can fail alone', async () => {
  const { aws, client, cloud } = w.h;
  const { vpcId: VpcId, zones, clusterTag, publicRouteTableId, internetGatewayId } = cloud.network;
  const Tags = Object.entries(clusterTag).map(([Key, Value]) => ({ Key, Value }));
  const { RouteTable } = await aws.ec2.createRouteTable({ VpcId });
  const RouteTableId = RouteTable!.RouteTableId!;
  const { Subnet } = await aws.ec2.createSubnet({
    VpcId,
    CidrBlock: '10.0.200.0/24',
    AvailabilityZone: zones[0].name,
  });
  await aws.ec2.associateRouteTable({ RouteTableId, SubnetId: Subnet!.SubnetId });
  await aws.ec2.createTags({ Resources: [RouteTableId], Tags: [{ Key: 'Name', Value: 'zonal' }] });
  const vpn = await cloud.network.launchInstance({ name: 'vpn' });
  await aws.ec2.createRoute({
    RouteTableId,
    DestinationCidrBlock: '172.16.0.0/12',
    InstanceId: vpn.id,
  });
  await aws.ec2.createRoute({
    RouteTableId,
    DestinationCidrBlock: '10.244.9.0/24',
    GatewayId: internetGatewayId,
  });
  const near = await w.addMachine('near');
  await near.patchNode({ spec: { podCIDR: '10.244.1.0/24' } });

  const tablesTo = (machine: string) => async () =>
    (await aws.inventory()).routes
      .flatMap(({ table, target }) => (target === machine ? [table] : []))
      .sort();
  const unavailable = async () => {
    const node = await client.get(Node, { name: near.nodeName });
    return findCondition(node?.status.conditions, 'NetworkUnavailable')?.status;
  };
  const refuse = (id: string) => {
    const undo = aws.faults.fail(({ mutating, params }) => mutating && params.RouteTableId === id, {
      code: 'RouteLimitExceeded',
    });
    onTestFinished(undo);
    return undo;
  };
  const flags = ['--controllers=route', '--cluster-cidr=10.244.0.0/16'];
  w.h.run(...flags, '--route-reconciliation-period=200ms');
  await expect.poll(unavailable).toBe('False');

  // No Node is in a subnet of either table yet.
  const [mendZonal, mendPublic] = [refuse(RouteTableId), refuse(publicRouteTableId)];
  await aws.ec2.createTags({ Resources: [RouteTableId, publicRouteTableId], Tags });
  await expect
    .poll(() => w.h.events(near.nodeName))
    .toMatch(`route table ${RouteTableId}: CreateRoute failed: RouteLimitExceeded`);
  const { output } = await w.h.command('plan', ...flags);
  for (const id of [RouteTableId, publicRouteTableId]) expect(output).toContain(id);
  mendPublic();
  await expect.poll(tablesTo('near')).toEqual(['private', 'public']);
  expect(await unavailable()).toBe('False');

  await w.addMachine('far', { subnetId: Subnet!.SubnetId });
  await expect.poll(unavailable).toBe('True');
  mendZonal();
  await expect.poll(unavailable).toBe('False');
  expect(await tablesTo('near')()).toEqual(['private', 'public', 'zonal']);

  const mend = refuse(publicRouteTableId);
  await near.deleteNode();
  await expect.poll(tablesTo('near')).toEqual(['public']);
  mend();
  await expect.poll(tablesTo('near')).toEqual([]);
  const left = (await aws.inventory()).routes.filter(({ table }) => table === 'zonal');
  expect(left.map(({ destination }) => destination)).toEqual(
    expect.arrayContaining(['10.244.9.0/24', '172.16.0.0/12']),
  );
});
