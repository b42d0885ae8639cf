import { RetryLaterError } from '@outtree/cloud-provider-api';
import { expect, test } from 'vitest';
import { useOneBalancer } from './balancers.js';
import { recordingCall } from './harness.js';
import { nameOf, NLB, service, tcp, udp } from './services.js';
import { paths } from './traffic.js';

const { world, call, setUp, restart } = useOneBalancer();

const MANAGED = { NLBSecurityGroupMode: 'Managed' };

test('a denial for one resource says nothing of another, and may pass', async () => {
  world.useOurPolicy();
  const { reasons } = await setUp();
  const proxied = (n: number) =>
    service(n, { ...NLB, 'target-group-attributes': 'proxy_protocol_v2.enabled=true' });
  world.aws.faults.fail('ModifyTargetGroupAttributes', {
    code: 'AccessDenied',
    status: 403,
    times: 1,
  });
  expect(await reasons(proxied(1))).toEqual(['PermissionMissing']);
  expect(await reasons(proxied(2))).toEqual([]);
  expect(await reasons(proxied(1))).toEqual([]);
});

test("another controller's Service can be deleted by a role with no ELB rights, and ours cannot", async () => {
  const { loadBalancers } = await setUp();
  world.aws.faults.deny(({ action }) => /LoadBalancer|TargetGroup/.test(action));
  await loadBalancers.delete(service(1, { type: 'external' }), call);
  await expect(loadBalancers.delete(service(2, NLB), call)).rejects.toThrow('AccessDenied');
});

test('a security group that stays in use is asked about less and less often', async () => {
  const { ensure, loadBalancers } = await setUp();
  await ensure(service(1));
  world.aws.settings.refusalsAfterRelease = Infinity;
  const delays = [];
  for (let n = 0; n < 8; n++) {
    world.aws.clearCalls();
    const error = await loadBalancers.delete(service(1), call).catch((thrown: unknown) => thrown);
    delays.push(error instanceof RetryLaterError && error.delayMs / 1000);
  }
  expect(delays).toEqual([5, 10, 20, 40, 80, 160, 300, 300]);
  expect(world.aws.calls.length).toBeLessThanOrEqual(8);
});

test("the node rule of an NLB's own group gains the description by which upstream removes it, with no gap", async () => {
  const { nodes, ensure } = await setUp(MANAGED);
  await ensure(service(1, NLB));
  const described = await world.aws.inventory();
  expect(JSON.stringify(described)).toContain(
    `kubernetes.io/rule/nlb/client=${nameOf(service(1))}`,
  );

  // As format version 1 wrote it.
  const { ec2, elbv2 } = world.aws;
  const [GroupId] = (await elbv2.describeLoadBalancers({})).LoadBalancers![0]!.SecurityGroups!;
  const rule = {
    GroupId: world.cluster.nodeSecurityGroupId,
    IpPermissions: [{ IpProtocol: '-1', UserIdGroupPairs: [{ GroupId }] }],
  };
  await ec2.revokeSecurityGroupIngress(rule);
  await ec2.authorizeSecurityGroupIngress(rule);
  const open: number[] = [];
  world.aws.faults.afterMutation(async () =>
    open.push((await paths(world.aws, nameOf(service(1)))).length),
  );
  await (await restart(nodes, MANAGED)).ensure(service(1, NLB));
  expect(open).toEqual([2, 2, 2, 2]);
  expect(await world.aws.inventory()).toEqual(described);
});

test.each([
  [2, 'ok'],
  [25, 'warning'],
])('with %i ports under Managed, what doctor says of going back is %s', async (length, status) => {
  const nodes = await world.launchNodes(1);
  const { loadBalancers, diagnostics } = await world.start(MANAGED);
  const ports = Array.from({ length }, (_, n) => tcp(n + 1, 30000 + n));
  const wanted = service(1, NLB, {
    ports,
    loadBalancerSourceRanges: ['192.0.2.0/24', '198.51.100.0/24'],
  });
  await loadBalancers.ensure(service(1, NLB), nodes, call);
  const findings = await diagnostics.diagnose(
    { nodes, services: [wanted], routesEnabled: false },
    call,
  );
  expect(findings.filter(({ check }) => check === 'going back')).toMatchObject([
    { status, message: expect.stringContaining(`need ${length * 3 + 3} inbound rules`) as string },
  ]);
});

test('doctor names the Services that upstream would refuse or open', async () => {
  const { diagnostics } = await world.start();
  const services = [
    service(1, { ...NLB, 'target-group-attributes': 'proxy_protocol_v2.enabled=true' }),
    service(2, { 'security-group-prefix-lists': 'pl-0123abcd' }),
    service(3, NLB, { ports: [tcp(53, 30053), udp(53, 30053)] }),
    service(4, { ...NLB, 'ssl-cert': 'arn:a,arn:b' }),
    service(5, { ...NLB, 'target-group-attributes': 'stickiness.enabled=true' }),
  ];
  const findings = await diagnostics.diagnose({ nodes: [], services, routesEnabled: false }, call);
  const named = findings.filter(({ check }) => check === 'going back');
  expect(named.map(({ message }) => message.split(':')[0])).toEqual(
    [2, 3, 4, 5].map((n) => `default/frontend-${n}`),
  );
});

test("an NLB's deletion ends, and names the rules that stay, when the Nodes' group has lost its tag", async () => {
  world.useOurPolicy();
  const { ensure, loadBalancers } = await setUp();
  await ensure(service(1, NLB));
  const Tags = Object.keys(world.cluster.clusterTag).map((Key) => ({ Key }));
  await world.aws.ec2.deleteTags({ Resources: [world.cluster.nodeSecurityGroupId], Tags });
  const asking = recordingCall();
  await loadBalancers.delete(service(1, NLB), asking);
  expect(asking.warnings).toEqual([
    {
      reason: 'NodeRulesLeft',
      message: expect.stringContaining('tcp 30001 from 0.0.0.0/0') as string,
    },
  ]);
});
