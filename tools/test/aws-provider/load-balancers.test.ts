import { InvalidRequestError } from '@outtree/cloud-provider-api';
import { describe, expect, test } from 'vitest';
import { editReply } from '../../src/aws/index.js';
import { useOneBalancer } from './balancers.js';
import { recordingCall } from './harness.js';
import { KINDS, nameOf, NLB, service, tcp } from './services.js';

const { world, call, setUp, balancer, backends } = useOneBalancer();

describe.each(KINDS)('%s', (_, kind) => {
  test('repairs a lost listener, node rule and load balancer', async () => {
    const { ensure } = await setUp();
    const wanted = service(1, kind, { ports: [tcp(80, 30080), tcp(81, 30081)] });
    await ensure(wanted);
    const intact = await world.aws.inventory();
    const { ec2, elb, elbv2 } = world.aws;
    const LoadBalancerName = nameOf(wanted);
    const LoadBalancerArn = (await elbv2.describeLoadBalancers({})).LoadBalancers?.[0]
      ?.LoadBalancerArn;
    const GroupId = world.cluster.nodeSecurityGroupId;

    const damages = [
      async () => {
        if (!LoadBalancerArn)
          return elb.deleteLoadBalancerListeners({ LoadBalancerName, LoadBalancerPorts: [81] });
        const { Listeners } = await elbv2.describeListeners({ LoadBalancerArn });
        return elbv2.deleteListener({ ListenerArn: Listeners![0]!.ListenerArn });
      },
      async () => {
        const { SecurityGroups } = await ec2.describeSecurityGroups({ GroupIds: [GroupId] });
        await ec2.revokeSecurityGroupIngress({
          GroupId,
          IpPermissions: SecurityGroups![0]!.IpPermissions,
        });
        const IpPermissions = [{ IpProtocol: '-1', UserIdGroupPairs: [{ GroupId }] }];
        return ec2.authorizeSecurityGroupIngress({ GroupId, IpPermissions });
      },
      () =>
        LoadBalancerArn
          ? elbv2.deleteLoadBalancer({ LoadBalancerArn })
          : elb.deleteLoadBalancer({ LoadBalancerName }),
    ];
    for (const damage of damages) {
      await damage();
      expect(await world.aws.inventory()).not.toEqual(intact);
      await ensure(wanted);
      expect(await world.aws.inventory()).toEqual(intact);
    }
  });

  test('follows Node labels, and keeps a backend that EC2 forgets for a while', async () => {
    const { nodes, loadBalancers } = await setUp();
    const wanted = service(1, { ...kind, 'target-node-labels': 'edge' });
    const edge = nodes.map((node) => ({
      ...node,
      metadata: { ...node.metadata, labels: { edge: 'yes' } },
    }));
    await loadBalancers.ensure(wanted, [edge[0]!, nodes[1]!], call);
    expect(await backends()).toEqual(['node-1']);
    await loadBalancers.updateBackends!(wanted, [nodes[0]!, edge[1]!], call);
    expect(await backends()).toEqual(['node-2']);

    world.aws.faults.hide(nodes[1]!.spec.providerID.split('/').at(-1)!);
    world.aws.clearCalls();
    await (await world.start()).loadBalancers.ensure(wanted, [edge[1]!], call);
    expect(world.mutations()).toEqual([]);
  });

  test('leaves out stopped and untagged instances, and says why of the latter', async () => {
    const { nodes, loadBalancers } = await setUp();
    const [stopped, untagged] = [
      await world.cluster.launchInstance(),
      await world.cluster.launchInstance({ tags: {} }),
    ];
    await world.aws.ec2.stopInstances({ InstanceIds: [stopped.id] });
    const asking = recordingCall();
    await loadBalancers.ensure(service(1, kind), [...nodes, stopped.node, untagged.node], asking);
    expect(await backends()).toEqual(['node-1', 'node-2']);
    expect(asking.warnings.map(({ message }) => message)).toEqual([
      expect.stringContaining(untagged.privateDnsName),
    ]);
  });

  test('stays in its subnet when another is tagged, and avoids a full one', async () => {
    const { ensure, loadBalancers } = await setUp();
    const ids = {
      'public-a': world.cluster.zones[0].publicSubnetId,
      spare: await world.addSubnet('spare', 'us-east-1a', '10.0.50.0/24'),
    };
    const [[, lowest], [higher]] = Object.entries(ids).sort((a, b) => (a[1] < b[1] ? -1 : 1)) as [
      [string, string],
      [string, string],
    ];
    const free = world.aws.faults.intercept('DescribeSubnets', async (request, next) =>
      editReply(await next(request), 'subnetId', (subnet, id) => {
        if (id === lowest) subnet.availableIpAddressCount = '7';
      }),
    );
    await ensure(service(1, kind));
    free();
    await ensure(service(1, kind, { ports: [tcp(8080, 30001)] }));
    expect(await balancer()).toMatchObject({ subnets: [higher], listeners: [{ port: 8080 }] });
    await loadBalancers.delete(service(1), call);
    await ensure(service(1, kind));
    expect((await balancer()).subnets).not.toEqual([higher]);
  });

  test("gains a new Node's zone under the same host name", async () => {
    world.useOurPolicy();
    const { nodes, ensure, loadBalancers } = await setUp();
    const { ingress } = await ensure(service(1, kind));
    const subnetId = await world.addSubnet('public-b', 'us-east-1b', '10.0.1.0/24');
    const { node } = await world.cluster.launchInstance({ subnetId });
    await loadBalancers.updateBackends!(service(1, kind), [...nodes, node], call);
    expect((await balancer()).subnets).toEqual(['public-a', 'public-b']);
    expect(await backends()).toHaveLength(3);
    expect(await loadBalancers.get(service(1, kind), call)).toEqual(ingress);
  });

  test('says that it is still public, and is replaced only on request', async () => {
    const { ensure, loadBalancers, nodes } = await setUp();
    await ensure(service(1, kind));
    world.aws.clearCalls();
    const internal = { ...kind, internal: 'true' };
    expect((await ensure(service(1, internal))).unapplied[0]!.message).toContain('still public');
    const doomed = service(1, { ...internal, 'allow-replacement': 'true', subnets: 'nowhere' });
    await expect(ensure(doomed)).rejects.toThrow('"nowhere"');
    expect(world.mutations()).toEqual([]);
    const replaceable = service(1, { ...internal, 'allow-replacement': 'true' });
    const [plan, real] = [recordingCall({ planning: true }), recordingCall()];
    await loadBalancers.ensure(replaceable, nodes, plan);
    expect((await loadBalancers.ensure(replaceable, nodes, real)).unapplied).toEqual([]);
    const steps = ({ changes }: typeof call) =>
      changes.map(({ action, resource }) => [action, resource]);
    expect(steps(plan)).toEqual(steps(real));
    expect(await balancer()).toMatchObject({ scheme: 'internal', subnets: ['private-a'] });
    expect(await backends()).toHaveLength(2);
  });

  test('changes its kind only on request', async () => {
    const { ensure, loadBalancers } = await setUp();
    const other = 'type' in kind ? {} : NLB;
    await ensure(service(1, other));
    const expected = await world.aws.inventory();
    await loadBalancers.delete(service(1), call);
    await ensure(service(1, kind));
    world.aws.clearCalls();
    await expect(ensure(service(1, other))).rejects.toThrow(InvalidRequestError);
    expect(world.mutations()).toEqual([]);
    await ensure(service(1, { ...other, 'allow-replacement': 'true' }));
    expect(await world.aws.inventory()).toEqual(expected);
  });
});
