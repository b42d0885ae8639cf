import { describe, expect, test } from 'vitest';
import { certificateArn } from '../../src/aws/index.js';
import { recordingCall, useAws } from './harness.js';
import { KINDS, nameOf, NLB, service } from './services.js';

const world = useAws({ zones: 3 });
const call = recordingCall();
const MANAGED = { NLBSecurityGroupMode: 'Managed' };

function admitToNodes(source: string, Description?: string) {
  const from = source.startsWith('sg-')
    ? { UserIdGroupPairs: [{ GroupId: source, Description }] }
    : { IpRanges: [{ CidrIp: source, Description }] };
  const GroupId = world.cluster.nodeSecurityGroupId;
  return world.aws.ec2.authorizeSecurityGroupIngress({
    GroupId,
    IpPermissions: [{ IpProtocol: '-1', ...from }],
  });
}

describe('node rules', () => {
  test.each(['config', 'annotation'])(
    'for a group shared by %s go with its last user',
    async (by) => {
      const nodes = await world.launchNodes(1);
      const shared = await world.createGroup('shared', world.cluster.clusterTag);
      const empty = await world.aws.inventory();
      const { loadBalancers } = await world.start(
        by === 'config' ? { ElbSecurityGroup: shared } : {},
      );
      const [a, ...rest] = [1, 2, 3].map((n) =>
        service(n, by === 'config' ? {} : { 'security-groups': shared }),
      );
      await Promise.all([a!, ...rest].map((each) => loadBalancers.ensure(each, nodes, call)));
      await loadBalancers.delete(a!, call);
      expect(world.count('RevokeSecurityGroupIngress')).toBe(0);
      expect(await world.rules()).toEqual(['all nodes', 'all shared']);
      await Promise.all(rest.map((each) => loadBalancers.delete(each, call)));
      expect(await world.aws.inventory()).toEqual(empty);
    },
  );

  test('for a borrowed group go even if someone else deleted the load balancer', async () => {
    const nodes = await world.launchNodes(1);
    const wanted = service(1, { 'security-groups': await world.createGroup('borrowed') });
    const { loadBalancers } = await world.start();
    const { ingress } = await loadBalancers.ensure(wanted, nodes, call);
    await world.aws.elb.deleteLoadBalancer({ LoadBalancerName: nameOf(wanted) });
    world.skippedMs = 60_000;
    await loadBalancers.delete({ ...wanted, status: { loadBalancer: { ingress } } }, call);
    expect(await world.rules()).toEqual(['all nodes']);
  });

  test.each(['external', 'nlb'])(
    'that were made by hand stay when a Service of type %s only named their group',
    async (type) => {
      const bastion = await world.createGroup('bastion');
      await admitToNodes(bastion);
      const { loadBalancers } = await world.start();
      const status = { loadBalancer: { ingress: [{ hostname: 'gone.test' }] } };
      await loadBalancers.delete(
        { ...service(1, { type, 'security-groups': bastion }), status },
        call,
      );
      expect(await world.rules()).toEqual(['all bastion', 'all nodes']);
    },
  );

  test('for a shared health check port go with the last NLB', async () => {
    const nodes = await world.launchNodes(1);
    const empty = await world.aws.inventory();
    const { loadBalancers } = await world.start({
      ClusterServiceLoadBalancerHealthProbeMode: 'Shared',
    });
    const [a, ...rest] = [1, 2, 3].map((n) => service(n, NLB));
    for (const each of [a!, ...rest]) await loadBalancers.ensure(each, nodes, call);
    await loadBalancers.delete(a!, call);
    expect((await world.rules()).filter((rule) => /10256|icmp/.test(rule))).toHaveLength(3 + 1);
    await Promise.all(rest.map((each) => loadBalancers.delete(each, call)));
    expect(await world.aws.inventory()).toEqual(empty);
  });

  test('are revoked one by one, however EC2 groups them', async () => {
    const nodes = await world.launchNodes(2);
    const { loadBalancers } = await world.start();
    await loadBalancers.ensure(service(1, NLB), nodes.slice(1), call);
    await admitToNodes('198.51.100.0/24', 'the office');
    const before = await world.rules();
    await admitToNodes('10.9.0.0/16', `kubernetes.io/rule/nlb/client=${nameOf(service(1))}`);
    await loadBalancers.updateBackends!(service(1, NLB), nodes, call);
    expect(await world.rules()).toEqual(before);
  });

  test('that others made survive a change of groups and a deletion', async () => {
    const nodes = await world.launchNodes(1);
    const [extra, masters] = [
      await world.createGroup('extra', world.cluster.clusterTag),
      await world.createGroup('masters'),
    ];
    await world.cluster.launchInstance({ securityGroupIds: [masters] });
    for (const group of [extra, masters]) await admitToNodes(group);
    const empty = await world.aws.inventory();
    const { loadBalancers } = await world.start();
    const own = `all k8s-elb-${nameOf(service(1))}`;
    await loadBalancers.ensure(service(1, { 'extra-security-groups': extra }), nodes, call);
    await loadBalancers.ensure(service(1), nodes, call);
    expect(await world.rules()).toEqual(['all extra', own, 'all masters', 'all nodes']);
    for (const borrowed of [world.cluster.nodeSecurityGroupId, masters]) {
      await loadBalancers.ensure(service(1, { 'security-groups': borrowed }), nodes, call);
    }
    await loadBalancers.delete(service(1), call);
    expect(await world.aws.inventory()).toEqual(empty);
  });

  test.each(KINDS)('of a %s reach a Node with two tagged groups, and name it', async (_, kind) => {
    const { clusterTag } = world.cluster;
    const securityGroupIds = [
      await world.createGroup('x', clusterTag),
      await world.createGroup('y', clusterTag),
    ];
    const odd = await world.cluster.launchInstance({ securityGroupIds });
    const nodes = [...(await world.launchNodes(2)), odd.node];
    const asking = recordingCall();
    const { ingress } = await (
      await world.start()
    ).loadBalancers.ensure(service(1, kind), nodes, asking);
    expect(ingress).toHaveLength(1);
    const [chosen, other] = securityGroupIds[0]! < securityGroupIds[1]! ? ['x', 'y'] : ['y', 'x'];
    expect(['all nodes', ...(await world.rules(chosen))].sort()).toEqual(await world.rules());
    expect(await world.rules(other)).toEqual([]);
    for (const word of [odd.privateDnsName, ...securityGroupIds])
      expect(asking.warnings[0]!.message).toContain(word);
    world.aws.clearCalls();
    await (await world.start()).loadBalancers.ensure(service(1, kind), nodes.reverse(), call);
    expect(world.mutations()).toEqual([]);
  });

  test.each(KINDS)('of a %s are left alone under DisableSecurityGroupIngress', async (_, kind) => {
    const { loadBalancers } = await world.start({ DisableSecurityGroupIngress: true });
    await loadBalancers.ensure(service(1, kind), await world.launchNodes(1), call);
    expect(await world.rules()).toEqual(['all nodes']);
  });

  const restricted = (n: number) =>
    service(n, NLB, { loadBalancerSourceRanges: ['192.0.2.0/24', '198.51.100.0/24'] });

  test('are one for each NLB that has a group of its own', async () => {
    const nodes = await world.launchNodes(1);
    const { loadBalancers } = await world.start(MANAGED);
    await Promise.all(
      Array.from({ length: 20 }, (_, n) => loadBalancers.ensure(restricted(n), nodes, call)),
    );
    const { SecurityGroups } = await world.aws.ec2.describeSecurityGroups({
      GroupIds: [world.cluster.nodeSecurityGroupId],
    });
    expect(
      SecurityGroups![0]!.IpPermissions!.flatMap((found) => found.UserIdGroupPairs),
    ).toHaveLength(21);
    expect(SecurityGroups![0]!.IpPermissions!.flatMap((found) => found.IpRanges ?? [])).toEqual([]);
  });

  test('at the quota, stay intact, are counted, and can still be exchanged', async () => {
    const nodes = await world.launchNodes(1);
    const { loadBalancers } = await world.start();
    world.aws.settings.rulesPerGroup = 8;
    await loadBalancers.ensure(restricted(1), nodes, call);
    const before = await world.rules();
    await expect(loadBalancers.ensure(restricted(2), nodes, call)).rejects.toThrow(
      'has 8 inbound rules, and 5 more',
    );
    expect(await world.rules()).toEqual(before);
    await loadBalancers.ensure(
      service(1, NLB, { loadBalancerSourceRanges: ['203.0.113.0/24'] }),
      nodes,
      call,
    );
    expect((await world.rules()).join()).not.toContain('192.0.2.0');
  });
});

describe('own security groups', () => {
  test('admit a TLS listener as TCP', async () => {
    const { loadBalancers } = await world.start(MANAGED);
    await loadBalancers.ensure(service(1, { ...NLB, 'ssl-cert': certificateArn() }), [], call);
    const [name] = (await world.aws.inventory()).networkLoadBalancers[0]!.securityGroups;
    expect(await world.rules(name)).toEqual(['icmp 3 0.0.0.0/0', 'tcp 80 0.0.0.0/0']);
  });

  test.each([
    ['kubernetes.io/cluster/demo', 'shared'],
    ['elbv2.k8s.aws/cluster', 'demo'],
  ])('are kept when tagged %s=%s', async (key, value) => {
    await world.createGroup(`k8s-elb-${nameOf(service(1))}`, { [key]: value });
    await (await world.start()).loadBalancers.delete(service(1), call);
    expect(world.mutations()).toEqual([]);
  });

  test('are found again after --cluster-name has changed', async () => {
    const nodes = await world.launchNodes(1);
    const empty = await world.aws.inventory();
    await (await world.start(MANAGED)).loadBalancers.ensure(service(1, NLB), nodes, call);
    const { loadBalancers } = await world.start(MANAGED, { clusterName: 'renamed' });
    world.aws.clearCalls();
    await loadBalancers.ensure(service(1, NLB), nodes, call);
    expect(world.mutations()).toEqual([]);
    await loadBalancers.delete(service(1, NLB), call);
    expect(await world.aws.inventory()).toEqual(empty);
  });
});

describe.each(KINDS)('tags of a %s', (_, kind) => {
  const tagged = (tags: string) => service(1, { ...kind, 'additional-resource-tags': tags });

  /** The tags, but for the cluster's and the Service's, of each part. */
  async function tagsOfParts() {
    const { classicLoadBalancers, networkLoadBalancers, targetGroups, securityGroups } =
      await world.aws.inventory();
    return [
      ...classicLoadBalancers,
      ...networkLoadBalancers.flatMap((found) => [found, ...found.listeners]),
      ...targetGroups,
      ...securityGroups.filter(({ name }) => name!.startsWith('k8s-')),
    ].map(({ tags }) =>
      Object.fromEntries(Object.entries(tags).filter(([key]) => !key.startsWith('kubernetes.io/'))),
    );
  }
  const everywhere = (tags: object) => Array<object>('type' in kind ? 4 : 2).fill(tags);

  // moto allows 10 tags where AWS allows 50, and two of them name the cluster and the Service.
  // For a classic ELB that is full, it answers with another code than AWS does.
  test.each('type' in kind ? [7, 8] : [7])(
    'can be replaced when %i of them leave little or no room',
    async (count) => {
      world.useOurPolicy();
      const keys = (prefix: string, length: number) =>
        Array.from({ length }, (_, n) => `${prefix}${n}`);
      const { loadBalancers } = await world.start(MANAGED);
      await loadBalancers.ensure(tagged(keys('old', count).join()), [], call);
      await loadBalancers.ensure(tagged(keys('new', 8).join()), [], call);
      const wanted = Object.fromEntries(keys('new', 8).map((key) => [key, '']));
      expect(await tagsOfParts()).toEqual(everywhere(wanted));
    },
  );

  test('follow the annotation, even across a crash, and spare outside tags', async () => {
    world.useOurPolicy();
    const { loadBalancers } = await world.start(MANAGED);
    await loadBalancers.ensure(tagged('a=1,b=2,__proto__=3'), [], call);
    const { ec2, elb, elbv2 } = world.aws;
    const Tags = [{ Key: 'outside', Value: 'x' }];
    const arn = (await elbv2.describeLoadBalancers({})).LoadBalancers?.[0]?.LoadBalancerArn;
    await (arn
      ? elbv2.addTags({ ResourceArns: [arn], Tags })
      : elb.addTags({ LoadBalancerNames: [nameOf(service(1))], Tags }));
    await ec2.createTags({ Resources: [world.cluster.nodeSecurityGroupId], Tags });

    const mend = world.aws.faults.fail('DeleteTags', { code: 'Broken' });
    await expect(loadBalancers.ensure(tagged('a=9,c=x=y'), [], call)).rejects.toThrow('Broken');
    mend();
    await (await world.start(MANAGED)).loadBalancers.ensure(tagged('a=9,c=x=y'), [], call);
    const wanted = { a: '9', c: 'x=y' };
    expect(await tagsOfParts()).toEqual([
      { ...wanted, outside: 'x' },
      ...everywhere(wanted).slice(1),
    ]);
  });

  test('are still added under the documented policy, once', async () => {
    world.aws.faults.allowOnlyDocumentedPolicy();
    const { loadBalancers } = await world.start(MANAGED);
    for (const tags of ['a=1', 'b=2']) await loadBalancers.ensure(tagged(tags), [], call);
    expect(await tagsOfParts()).toEqual(everywhere({ a: '1', b: '2' }));
    expect(world.logged).toEqual([
      expect.stringContaining('DescribeTags'),
      expect.stringContaining('RemoveTags'),
    ]);
    world.aws.clearCalls();
    await loadBalancers.ensure(tagged('b=2'), [], call);
    await (await world.start(MANAGED)).loadBalancers.ensure(tagged('b=2'), [], call);
    expect(world.mutations()).toEqual([]);
  });
});

test('30 classic ELBs over 10 Nodes stay within their budgets of requests', async () => {
  const nodes = await world.launchNodes(11);
  const services = Array.from({ length: 30 }, (_, n) => service(n));
  async function cost(work: (wanted: (typeof services)[number]) => Promise<unknown>) {
    world.aws.clearCalls();
    await Promise.all(services.map(work));
    return world.aws.calls.length;
  }
  const { loadBalancers } = await world.start();
  expect(
    await cost((each) => loadBalancers.ensure(each, nodes.slice(1), call)),
  ).toBeLessThanOrEqual(326);
  expect(
    await cost((each) => loadBalancers.updateBackends!(each, nodes, call)),
  ).toBeLessThanOrEqual(48);
  const restarted = (await world.start()).loadBalancers;
  expect(await cost((each) => restarted.ensure(each, nodes, call))).toBeLessThanOrEqual(75);
  expect(world.mutations()).toEqual([]);
});
