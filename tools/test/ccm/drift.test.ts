import { awsProvider } from '@outtree/aws-provider';
import { cloudControllerManager } from '@outtree/ccm';
import { type Call, Taints } from '@outtree/cloud-provider-api';
import { FakeClock, runControllers } from '@outtree/controller-framework/testing';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { editReply } from '../../src/aws/index.js';
import { HELD, useOneService } from './balancers.js';

const w = useOneService();
const CLUSTER_TAG = { Key: 'kubernetes.io/cluster/demo', Value: 'owned' };

async function untag(Resources: string[]) {
  const { ec2 } = w.h.aws;
  await ec2.deleteTags({ Resources, Tags: [{ Key: CLUSTER_TAG.Key }] });
  onTestFinished(async () => {
    await ec2.createTags({ Resources, Tags: [CLUSTER_TAG] });
  });
}

/** Our own policy would put a group that has lost the cluster tag out of reach. */
const useUpstreamPolicy = () => w.h.usePolicy('upstream');

/** Makes discovery pass over the second zone. Resolves to what undoes that. */
async function giveSubnetAway() {
  const { ec2 } = w.h.aws;
  const Resources = [w.h.cloud.network.zones[1]!.publicSubnetId];
  const Tags = [{ Key: 'kubernetes.io/cluster/other', Value: 'owned' }];
  await ec2.createTags({ Resources, Tags });
  await untag(Resources);
  const undo = async () => {
    await ec2.deleteTags({ Resources, Tags });
  };
  onTestFinished(undo);
  return undo;
}

async function createGroup(GroupName: string) {
  const VpcId = w.h.cloud.network.vpcId;
  return (await w.h.aws.ec2.createSecurityGroup({ GroupName, Description: GroupName, VpcId }))
    .GroupId!;
}

async function dropListener() {
  const LoadBalancerName = (await w.classic()).name;
  await w.h.aws.elb.deleteLoadBalancerListeners({ LoadBalancerName, LoadBalancerPorts: [80] });
}

async function registerStranger() {
  const { elb, elbv2 } = w.h.aws;
  const { id } = await w.h.cloud.network.launchInstance({ name: 'stranger' });
  const TargetGroupArn = (await elbv2.describeTargetGroups({})).TargetGroups?.[0]?.TargetGroupArn;
  await (TargetGroupArn
    ? elbv2.registerTargets({ TargetGroupArn, Targets: [{ Id: id }] })
    : elb.registerInstancesWithLoadBalancer({
        LoadBalancerName: (await w.classic()).name,
        Instances: [{ InstanceId: id }],
      }));
  return id;
}

describe.each(['classic', 'nlb'])('%s', (type) => {
  const sample = { annotations: { type } };

  it('makes no call when another tool removes the cluster tag from the instances and their group', async () => {
    useUpstreamPolicy();
    const ccm = await w.serve(sample);
    const { machines, network } = w.h.cloud;
    await untag([...machines.slice(0, 2).map(({ id }) => id), network.nodeSecurityGroupId]);
    // Instances are remembered for two periods.
    for (let n = 0; n < 3; n++) await w.check(ccm);
    await expect.poll(w.events).toContain('stay backends');
    await ccm.stop();
    const next = await w.start();
    expect(w.mutations()).toEqual([]);

    // A new target group, and then a new load balancer, get them too.
    await w.after(next, () => w.patch({ spec: { ports: [{ port: 80, nodePort: 31_999 }] } }));
    expect(await w.backends()).toEqual(['one', 'two']);
    await w.annotate({ internal: 'true', 'allow-replacement': 'true' });
    await expect.poll(w.mutations).toContain('CreateLoadBalancer');
    await expect.poll(w.backends).toEqual(['one', 'two']);
  });

  it('keeps the node rules when the cluster tag moves to another group of an instance', async () => {
    useUpstreamPolicy();
    const [first, second] = [
      await createGroup(`first-${type}`),
      await createGroup(`second-${type}`),
    ];
    const { ec2 } = w.h.aws;
    await ec2.createTags({ Resources: [first], Tags: [CLUSTER_TAG] });
    await w.addMachine('double', { securityGroupIds: [first, second] });
    const ccm = await w.serve(sample);
    await untag([first]);
    await ec2.createTags({ Resources: [second], Tags: [CLUSTER_TAG] });
    await w.check(ccm);
    expect(w.mutations()).toEqual(['AuthorizeSecurityGroupIngress']);
  });

  it('holds the removal of a backend that was never a Node, across a restart, until it is released', async () => {
    let ccm = await w.serve(sample);
    const leaving = await w.addMachine('leaving');
    await expect.poll(w.backends).toContain('leaving');
    const id = await registerStranger();
    await w.check(ccm);
    expect((await w.condition(HELD))?.message).toContain(id);

    await ccm.stop();
    await leaving.deleteNode();
    ccm = await w.start();
    expect(await w.backends()).toEqual(['one', 'stranger', 'two']);
    await w.release(ccm);
    await expect.poll(w.backends).toEqual(['one', 'two']);
    await expect.poll(() => w.condition(HELD)).toBeUndefined();
  });

  it('never holds a scale-down, a roll or a Spot termination', async () => {
    const [tainted, deleted, spot] = [
      await w.addMachine('tainted'),
      await w.addMachine('deleted'),
      await w.addMachine('spot'),
    ];
    const ccm = await w.serve(sample);
    await tainted.patchNode({
      spec: { taints: [{ key: Taints.toBeDeletedByAutoscaler, effect: 'NoSchedule' }] },
    });
    await expect.poll(w.backends).toEqual(['deleted', 'one', 'spot', 'two']);
    await w.addMachine('fresh');
    await deleted.deleteNode();
    await expect.poll(w.backends).toEqual(['fresh', 'one', 'spot', 'two']);
    await w.h.aws.ec2.terminateInstances({ InstanceIds: [spot.id] });
    for (let n = 0; n < 3; n++) await w.check(ccm);
    expect(await w.backends()).toEqual(['fresh', 'one', 'two']);
    expect(ccm.output()).not.toContain('Holding');
  });
});

it('holds the loss of a subnet to a tag, through other changes and a restart, and repairs the rest', async () => {
  let ccm = await w.serve();
  await ccm.stop();
  const undo = await giveSubnetAway();
  ccm = await w.start();
  expect(await w.condition(HELD)).toMatchObject({ status: 'True' });
  await expect.poll(w.events).toMatch(/Warning ChangeHeld: .*subnets.*kubectl/);

  await dropListener();
  await w.check(ccm);
  expect((await w.classic()).listeners).toHaveLength(1);
  await w.addMachine('late');
  await expect.poll(w.backends).toContain('late');
  await w.annotate({ 'connection-idle-timeout': '90' });
  await expect.poll(w.mutations).toContain('ModifyLoadBalancerAttributes');
  await w.check(ccm);
  expect((await w.classic()).subnets).toEqual(['public-a', 'public-b']);
  expect(new Set(ccm.output().match(/outtree\/release-\w+/g)).size).toBe(1);

  await undo();
  await w.check(ccm);
  expect(await w.condition(HELD)).toBeUndefined();
});

it('holds the loss of a group that someone attached, and removes a rule and a listener that they added', async () => {
  const ccm = await w.serve();
  const { elb, ec2 } = w.h.aws;
  const { LoadBalancerName, SecurityGroups } = (await elb.describeLoadBalancers({}))
    .LoadBalancerDescriptions![0]!;
  await elb.applySecurityGroupsToLoadBalancer({
    LoadBalancerName,
    SecurityGroups: [...SecurityGroups!, await createGroup('firewall')],
  });
  const expected = await w.h.aws.inventory();
  await elb.createLoadBalancerListeners({
    LoadBalancerName,
    Listeners: [{ Protocol: 'TCP', LoadBalancerPort: 22, InstancePort: 22 }],
  });
  await ec2.authorizeSecurityGroupIngress({
    GroupId: SecurityGroups![0],
    IpPermissions: [
      { IpProtocol: 'tcp', FromPort: 22, ToPort: 22, IpRanges: [{ CidrIp: '0.0.0.0/0' }] },
    ],
  });
  await w.check(ccm);
  expect(await w.h.aws.inventory()).toEqual(expected);
  await w.release(ccm);
  await expect.poll(async () => (await w.classic()).securityGroups).toHaveLength(1);
});

it('does not replace a load balancer because AWS misreports its scheme', async () => {
  const ccm = await w.serve({ annotations: { 'allow-replacement': 'true' } });
  const undo = w.h.aws.faults.intercept('DescribeLoadBalancers', async (request, next) =>
    editReply(await next(request), 'Scheme', (balancer) => void (balancer.Scheme = 'internal')),
  );
  await w.check(ccm);
  undo();
  expect((await w.condition(HELD))?.message).toContain('to be replaced');
  expect(w.mutations()).toEqual([]);
});

it("never holds a Service's own edits, even those that are retried or made while ccm is down", async () => {
  const extra = await createGroup('extra');
  const annotations = { subnets: 'public-a,public-b', 'extra-security-groups': extra };
  const shape = async () => {
    const { subnets, securityGroups } = await w.classic();
    return [subnets.length, securityGroups.length];
  };
  const first = await w.serve({ annotations });
  const narrow = () => w.annotate({ subnets: 'public-a', 'extra-security-groups': null });
  const allow = w.h.aws.faults.fail('DetachLoadBalancerFromSubnets', { code: 'ValidationError' });
  await narrow();
  await expect.poll(w.events).toContain('ValidationError');
  allow();
  await w.check(first);
  expect(await shape()).toEqual([1, 1]);

  await w.after(first, () => w.annotate(annotations));
  expect(await shape()).toEqual([2, 2]);
  await first.stop();
  await narrow();
  const second = await w.start();
  expect(await shape()).toEqual([1, 1]);
  await w.after(second, () =>
    w.annotate({ subnets: null, internal: 'true', 'allow-replacement': 'true' }),
  );
  expect((await w.classic()).scheme).toBe('internal');
  expect(first.output() + second.output()).not.toContain('Holding');
});

it('under --drift=report follows the Nodes, and repairs nothing until it is released', async () => {
  let ccm = await w.serve({}, w.run('--drift=report'));
  await dropListener();
  await w.check(ccm);
  expect((await w.condition(HELD))?.message).toContain('create listeners');
  const allow = w.h.aws.faults.fail('RegisterInstancesWithLoadBalancer', {
    code: 'ValidationError',
  });
  await w.addMachine('late');
  await expect.poll(w.events).toContain('ValidationError');
  allow();
  w.h.aws.clearCalls();
  await w.check(ccm);
  expect(await w.backends()).toContain('late');
  await ccm.stop();
  ccm = await w.start('--drift=report');
  expect(w.mutations()).toEqual(['RegisterInstancesWithLoadBalancer']);
  await w.release(ccm);
  await expect.poll(async () => (await w.classic()).listeners).toHaveLength(1);
});

it('under --drift=report repairs nothing in the retries of an invalid setting', async () => {
  const ccm = await w.serve({}, w.run('--drift=report'));
  const retry = () => w.failure(ccm, () => ccm.clock.advance(300_000));
  await w.failure(ccm, () => w.annotate({ 'connection-idle-timeout': '120s' }));
  await retry();
  await dropListener();
  ccm.clock.advance(300_000);
  await expect.poll(async () => (await w.condition(HELD))?.message).toContain('create listeners');
  await w.addMachine('late');
  await expect.poll(w.backends).toContain('late');
  expect(w.mutations()).toEqual(['RegisterInstancesWithLoadBalancer']);
  expect(await w.condition('LoadBalancerApplied')).toMatchObject({ reason: 'InvalidRequest' });

  await w.release(ccm);
  await expect.poll(async () => (await w.classic()).listeners).toHaveLength(1);
  await expect.poll(() => w.condition(HELD)).toBeUndefined();
});

it('under --drift=report retries only what was refused, and finishes the edit once that passes', async () => {
  const ccm = await w.serve({}, w.run('--drift=report'));
  const retry = () => w.failure(ccm, () => ccm.clock.advance(300_000));
  const allow = w.h.aws.faults.fail('CreateLoadBalancerListeners', { code: 'ValidationError' });
  const { nodePort } = (await w.live()).spec.ports![0]!;
  await w.failure(ccm, () => w.patch({ spec: { ports: [{ port: 81, nodePort }] } }));
  await retry();
  const { name: LoadBalancerName } = await w.classic();
  const LoadBalancerAttributes = { ConnectionSettings: { IdleTimeout: 90 } };
  await w.h.aws.elb.modifyLoadBalancerAttributes({ LoadBalancerName, LoadBalancerAttributes });
  w.h.aws.clearCalls();
  ccm.clock.advance(300_000);
  await expect.poll(async () => (await w.condition(HELD))?.message).toContain('attributes');
  expect(w.mutations()).toEqual(['CreateLoadBalancerListeners']);

  allow();
  await w.check(ccm);
  expect((await w.classic()).listeners).toMatchObject([{ port: 81 }]);
  expect((await w.live()).status.conditions).toBeUndefined();
});

it('shows a hold beside an invalid setting, through a restart, until its cause has gone', async () => {
  const first = await w.serve();
  const undo = await giveSubnetAway();
  await w.annotate({ 'connection-idle-timeout': '120s' });
  await expect.poll(async () => (await w.condition(HELD))?.message).toContain('to leave subnet-');
  await first.stop();
  const ccm = await w.failure(w.run());
  expect((await w.classic()).subnets).toEqual(['public-a', 'public-b']);
  await undo();
  await w.failure(ccm, () => ccm.clock.advance(300_000));
  expect(await w.condition(HELD)).toBeUndefined();
});

it('under --drift=off does not look', async () => {
  const ccm = await w.serve({}, w.run('--drift=off'));
  await dropListener();
  ccm.clock.advance(3_600_000);
  await w.after(ccm, () => w.addMachine('late'));
  expect(w.mutations()).toEqual(['RegisterInstancesWithLoadBalancer']);
  expect(await w.condition(HELD)).toBeUndefined();
});

it('holds what a provider that states no doubts would remove in a check, and nothing else', async () => {
  const { cluster, cloud } = w.h;
  const plain = (call: Call): Call => ({
    ...call,
    change: (change, perform) =>
      call.change({ ...change, doubt: undefined, removes: undefined }, perform),
  });
  const provider: typeof awsProvider = {
    name: 'aws',
    async create(...given) {
      const aws = await awsProvider.create(...given);
      const balancers = aws.loadBalancers!;
      return {
        close: () => aws.close?.(),
        loadBalancers: {
          get: (service, call) => balancers.get(service, call),
          ensure: (service, nodes, call) => balancers.ensure(service, nodes, plain(call)),
          delete: (service, call) => balancers.delete(service, plain(call)),
        },
      };
    },
  };
  const program = cloudControllerManager({ name: 'ccm', version: '0', providers: [provider] });
  const clock = new FakeClock();
  const args = [...w.flags, '--cloud-provider=aws', `--cloud-config=${cloud.configFile}`];
  const ccm = { ...runControllers(cluster, program, { args, clock }), clock };
  onTestFinished(() => ccm.stop().then(() => undefined));

  const leaving = await w.addMachine('leaving');
  await w.serve({}, ccm);
  await giveSubnetAway();
  await dropListener();
  await w.check(ccm);
  await w.after(ccm, leaving.deleteNode);
  expect(w.mutations()).toEqual([
    'CreateLoadBalancerListeners',
    'DeregisterInstancesFromLoadBalancer',
  ]);
  expect((await w.condition(HELD))?.message).toContain('delete load balancer subnets');
});

it('follows an edit, and leaks nothing, after the wall clock steps back four minutes', async () => {
  const ccm = w.run();
  await w.serve({}, ccm);
  const now = ccm.clock.now.bind(ccm.clock);
  const port = async () => (await w.classic()).listeners.map((listener) => listener.port);
  await w.after(ccm, () => w.patch({ spec: { ports: [{ port: 81 }] } }));
  vi.spyOn(ccm.clock, 'now').mockImplementation(() => now() - 4 * 60_000);
  // The last list from before the step shows port 80, and so would call for no change.
  await w.after(ccm, () => w.patch({ spec: { ports: [{ port: 80 }] } }));
  expect(await port()).toEqual([80]);

  // And none from before it shows this load balancer.
  await w.after(ccm, () => w.annotate({ type: 'nlb', 'allow-replacement': 'true' }));
  expect((await w.h.aws.inventory()).networkLoadBalancers).toHaveLength(1);
});

it('logs each change with the reason for it', async () => {
  const ccm = await w.serve();
  await w.after(ccm, () => w.addMachine('late'));
  await dropListener();
  await w.check(ccm);
  await ccm.stop();
  await dropListener();
  const next = await w.start();
  await w.after(next, () => w.patch({ spec: { type: 'ClusterIP', ports: [{ port: 80 }] } }));
  const reasons = [ccm, next].flatMap((each) =>
    [...each.output().matchAll(/"Changed".* reason="(\w+)"/g)].map(([, reason]) => reason),
  );
  expect([...new Set(reasons)]).toEqual([
    'CleanUpNeeded',
    'ServiceChanged',
    'NodesChanged',
    'LoadBalancerDrift',
    'FirstSync',
    'LoadBalancerUnwanted',
  ]);
});

it('counts a deletion once against --removal-limits, and leaves whole the one that it holds', async () => {
  const ccm = await w.serve({}, w.run('--removal-limits=LoadBalancerUnwanted=1/1000h'));
  const retype = (type: string) => w.patch({ spec: { type, ports: [{ port: 80 }] } });
  await retype('ClusterIP');
  await expect.poll(async () => (await w.live()).metadata.finalizers).toBeUndefined();
  await retype('LoadBalancer');
  await expect.poll(async () => (await w.live()).status.loadBalancer?.ingress).toHaveLength(1);
  w.h.aws.clearCalls();
  await retype('ClusterIP');
  await expect.poll(w.events).toContain('--removal-limits allows 1');
  expect(w.mutations()).toEqual([]);
  await w.release(ccm);
  await expect.poll(async () => (await w.live()).metadata.finalizers).toBeUndefined();
});
