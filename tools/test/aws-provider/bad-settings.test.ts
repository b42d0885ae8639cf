import type { CloudService } from '@outtree/cloud-provider-api';
import { describe, expect, test } from 'vitest';
import { certificateArn } from '../../src/aws/index.js';
import { useOneBalancer } from './balancers.js';
import { KINDS, nameOf, NLB, service, type Suffixes, tcp, udp } from './services.js';
import { paths } from './traffic.js';

const { world, call, setUp, restart, balancer, backends } = useOneBalancer();

const name = nameOf(service(1));
const MISSING = `${certificateArn()}-typo`;
const manyRanges = Array.from({ length: 70 }, (_, n) => `10.9.${n}.0/24`);

type Case = [cause: string, Suffixes, CloudService['spec']?];
const OF_BOTH: Case[] = [
  ['sessionAffinity', {}, { sessionAffinity: 'ClientIP' }],
  ['CertificateNotFound', { 'ssl-cert': MISSING }],
  ['ssl-cert', { 'ssl-cert': 'my-certificate' }],
  ['quota', {}, { loadBalancerSourceRanges: manyRanges }],
  ['CIDR', {}, { loadBalancerSourceRanges: ['everyone'] }],
  ['healthcheck-interval', { 'healthcheck-interval': '10s' }],
  ['"nowhere"', { subnets: 'nowhere' }],
  ['R&D', { 'additional-resource-tags': 'team=R&D' }],
  ['SCTP', {}, { ports: [tcp(80, 30001), { port: 9, nodePort: 30009, protocol: 'SCTP' }] }],
];
const OF_CLASSIC: Case[] = [
  ['connection-idle-timeout', { 'connection-idle-timeout': '120s' }],
  ['below its interval of 5', { 'healthcheck-interval': '5' }],
  ['InvalidSecurityGroup', { 'security-groups': 'sg-0123456789abcdef0' }],
  ['such as sg-', { 'extra-security-groups': 'by-name' }],
  ['UDP', {}, { ports: [tcp(80, 30001), udp(53, 30053)] }],
  ['still a classic ELB', NLB],
];

describe.each(KINDS)('%s', (_, kind) => {
  const cases = [
    ...OF_BOTH,
    ...('type' in kind ? [['still an NLB', { type: '' }] as Case] : OF_CLASSIC),
  ];

  test.each(cases)(
    'follows the Nodes into another group, and names "%s"',
    async (cause, suffixes, spec) => {
      const { nodes, ensure } = await setUp();
      const securityGroupIds = [await world.createGroup('pool', world.cluster.clusterTag)];
      const { node } = await world.cluster.launchInstance({ name: 'newcomer', securityGroupIds });
      await ensure(service(1, kind));

      const after = await restart([nodes[1]!, node]);
      await expect(after.ensure(service(1, { ...kind, ...suffixes }, spec))).rejects.toThrow(cause);
      expect(await paths(world.aws, name, { nodeGroups: { newcomer: 'pool' } })).toEqual([
        '80>newcomer:30001',
        '80>node-2:30001',
      ]);
    },
  );

  test('applies the other settings, and keeps the bad one as it was', async () => {
    const { ensure } = await setUp();
    await ensure(service(1, { ...kind, 'healthcheck-interval': '20' }));
    const edited = {
      ...kind,
      'healthcheck-interval': 'soon',
      'cross-zone-load-balancing-enabled': 'true',
    };
    await expect(ensure(service(1, edited, { ports: [tcp(81, 30001)] }))).rejects.toMatchObject({
      name: 'InvalidRequestError',
      partial: { ingress: [{ hostname: expect.stringContaining(name) as string }] },
    });
    expect(await paths(world.aws, name)).toEqual(['81>node-1:30001', '81>node-2:30001']);
    const all = JSON.stringify(await world.aws.inventory());
    expect(all).toMatch(/"interval":20/i);
    expect(all).toMatch(/cross.?zone\w*(\.enabled":"|":\{"Enabled":)true/i);
  });

  test.each([
    ['refused', MISSING, 'CertificateNotFound'],
    ['invalid', 'my-certificate', 'ssl-cert'],
  ])('follows a new node port though its new certificate is %s', async (_, arn, cause) => {
    const { ensure } = await setUp();
    await ensure(service(1, { ...kind, 'ssl-cert': certificateArn() }));
    const moved = service(1, { ...kind, 'ssl-cert': arn }, { ports: [tcp(80, 31000)] });
    await expect(ensure(moved)).rejects.toThrow(cause);
    expect(await paths(world.aws, name)).toEqual(['80>node-1:31000', '80>node-2:31000']);
    expect((await balancer()).listeners).toMatchObject([{ certificate: certificateArn() }]);
  });

  test('does not close its rules to try a prefix list that cannot fit', async () => {
    const { ensure } = await setUp();
    await ensure(service(1, kind));
    const listed = { ...kind, 'security-group-prefix-lists': await world.createPrefixList(55) };
    await expect(ensure(service(1, listed))).rejects.toThrow('quota');
    expect(world.count('RevokeSecurityGroupIngress')).toBe(0);
  });

  test('is not made while a setting is invalid', async () => {
    const { ensure } = await setUp();
    await expect(ensure(service(1, { ...kind, scheme: 'private' }))).rejects.toThrow(
      'internal or internet-facing',
    );
    expect(world.mutations()).toEqual([]);
  });

  test('registers the other Nodes when AWS refuses one', async () => {
    const { nodes, ensure } = await setUp();
    await ensure(service(1, kind), nodes.slice(0, 1));
    const { id, node } = await world.cluster.launchInstance();
    world.aws.faults.fail(
      ({ action, params }) => action.startsWith('Register') && Object.values(params).includes(id),
      { code: 'type' in kind ? 'InvalidTarget' : 'InvalidInstance' },
    );
    await expect(ensure(service(1, kind), [...nodes, node])).rejects.toThrow(
      `Node ${node.metadata.name} gets no traffic`,
    );
    expect(await backends()).toEqual(['node-1', 'node-2']);
  });

  test('closes a range, and takes back a Node, while reads still show the state before', async () => {
    const { nodes, ensure, loadBalancers } = await setUp();
    const ranged = (...loadBalancerSourceRanges: string[]) =>
      service(1, kind, { loadBalancerSourceRanges });
    await ensure(ranged('192.0.2.0/24'));
    const closed = await world.aws.inventory();
    const catchUp = world.aws.faults.lagReads(60_000);
    await ensure(ranged('192.0.2.0/24', '198.51.100.0/24'));
    await ensure(ranged('192.0.2.0/24'));
    for (const some of [nodes.slice(1), nodes])
      await loadBalancers.updateBackends!(ranged('192.0.2.0/24'), some, call);
    catchUp();
    expect(await world.aws.inventory()).toEqual(closed);
  });

  test('looks again after an edit that overtakes a write, until replies cannot lag', async () => {
    const { ensure } = await setUp();
    const crossing = (value: string) =>
      service(1, { ...kind, 'cross-zone-load-balancing-enabled': value });
    expect(await ensure(crossing('false'))).not.toHaveProperty('recheckAfterMs');
    const before = await world.aws.inventory();
    const catchUp = world.aws.faults.lagReads(60_000);
    await ensure(crossing('true'));
    expect(await ensure(crossing('false'))).toHaveProperty('recheckAfterMs');
    catchUp();
    world.skippedMs = 30_000;
    expect(await ensure(crossing('false'))).not.toHaveProperty('recheckAfterMs');
    expect(await world.aws.inventory()).toEqual(before);
  });
});

describe('classic ELB', () => {
  const STRICT = { 'ssl-negotiation-policy': 'ELBSecurityPolicy-TLS-1-2-2017-01' };

  test("leaves its listener alone at each try of a mistyped certificate, under upstream's policy", async () => {
    world.aws.settings.policy = 'upstream';
    const { ensure } = await setUp();
    await ensure(service(1, { ...STRICT, 'ssl-cert': certificateArn() }));
    const [{ policies }] = (await balancer()).listeners as unknown as [{ policies: string[] }];
    for (let n = 0; n < 2; n++)
      await expect(ensure(service(1, { ...STRICT, 'ssl-cert': MISSING }))).rejects.toThrow(
        'CertificateNotFound',
      );
    expect(world.count('DeleteLoadBalancerListeners')).toBe(0);

    await ensure(service(1, { 'ssl-cert': certificateArn('next') }));
    expect((await balancer()).listeners).toMatchObject([
      { certificate: certificateArn('next'), policies },
    ]);
  });

  test('turns a port secure on the same node port', async () => {
    const { ensure } = await setUp();
    await ensure(service(1));
    const secure = { 'ssl-cert': certificateArn(), 'backend-protocol': 'ssl' };
    await ensure(service(1, secure, { ports: [tcp(443, 30001)] }));
    expect((await balancer()).listeners).toMatchObject([{ port: 443, instanceProtocol: 'SSL' }]);
    expect(await paths(world.aws, name)).toHaveLength(2);
  });
});

describe('NLB', () => {
  test('gives a new node group the rules that fit, when those of a further port do not', async () => {
    const { ensure } = await setUp();
    const loadBalancerSourceRanges = ['192.0.2.0/24', ...manyRanges.slice(0, 19)];
    await ensure(service(1, NLB, { loadBalancerSourceRanges }));
    const grown = service(1, NLB, {
      loadBalancerSourceRanges,
      ports: [tcp(80, 30001), tcp(81, 30002)],
    });
    await expect(ensure(grown)).rejects.toThrow('quota');
    const securityGroupIds = [await world.createGroup('pool', world.cluster.clusterTag)];
    const { node } = await world.cluster.launchInstance({ name: 'newcomer', securityGroupIds });
    for (let n = 0; n < 2; n++) await expect(ensure(grown, [node])).rejects.toThrow('quota');
    expect(await paths(world.aws, name, { nodeGroups: { newcomer: 'pool' } })).toEqual([
      '80>newcomer:30001',
    ]);
  });

  test('makes no target groups for the ports past its quota of listeners', async () => {
    const { ensure } = await setUp();
    world.aws.settings.listenersPerNlb = 2;
    const ports = Array.from({ length: 8 }, (_, n) => tcp(80 + n, 30080 + n));
    for (let n = 0; n < 2; n++)
      await expect(ensure(service(1, NLB, { ports }))).rejects.toThrow('TooManyListeners');
    expect(world.count('CreateTargetGroup')).toBe(3);
  });

  test('asks to be called again when the Nodes change before AWS lists a new port', async () => {
    const { nodes, ensure, loadBalancers } = await setUp();
    await ensure(service(1, NLB));
    const catchUp = world.aws.faults.lagReads(60_000);
    const grown = service(1, NLB, { ports: [tcp(80, 30001), tcp(81, 30002)] });
    await ensure(grown);
    const update = () => loadBalancers.updateBackends!(grown, nodes.slice(1), call);
    await expect(update()).rejects.toMatchObject({ name: 'RetryLaterError' });
    catchUp();
    await update();
    expect(await paths(world.aws, name)).toEqual(['80>node-2:30001', '81>node-2:30002']);
  });

  test('keeps all its certificates, and follows the traffic policy, while ssl-cert is invalid', async () => {
    world.useOurPolicy();
    const { ensure } = await setUp();
    await ensure(
      service(1, { ...NLB, 'ssl-cert': `${certificateArn('a')},${certificateArn('b')}` }),
    );
    const { listeners } = await balancer();
    const local = { externalTrafficPolicy: 'Local', healthCheckNodePort: 32000 };
    await expect(ensure(service(1, { ...NLB, 'ssl-cert': 'typo' }, local))).rejects.toThrow('typo');
    expect(await world.aws.inventory()).toMatchObject({
      networkLoadBalancers: [{ listeners }],
      targetGroups: [{ healthCheck: { port: '32000' } }],
    });
  });

  test.each([
    ['invalid', 'proxy_protocol_v2.enabled=yes'],
    ['dormant', 'deregistration_delay.timeout_seconds=45'],
  ])("hands a target group's attributes down while their annotation is %s", async (_, value) => {
    world.useOurPolicy();
    const { nodes, ensure } = await setUp();
    const having = (attributes: string, nodePort: number) =>
      service(1, { ...NLB, 'target-group-attributes': attributes }, { ports: [tcp(80, nodePort)] });
    await ensure(having('proxy_protocol_v2.enabled=true,stickiness.enabled=true', 30001));
    const { attributes } = (await world.aws.inventory()).targetGroups[0]!;
    const told = await (
      await restart(nodes)
    )
      .ensure(having(value, 31000))
      .then(JSON.stringify, String);
    expect(told).toContain('target-group-attributes');
    expect((await world.aws.inventory()).targetGroups).toMatchObject([{ port: 31000, attributes }]);
  });

  test('keeps its old target group while the new one lacks its attributes', async () => {
    world.useOurPolicy();
    const { ensure } = await setUp();
    const proxied = {
      ...NLB,
      'ssl-cert': certificateArn(),
      'target-group-attributes': 'proxy_protocol_v2.enabled=true',
    };
    await ensure(service(1, proxied));
    const { listeners } = await balancer();
    world.aws.faults.fail('ModifyTargetGroupAttributes', { code: 'Refused' });
    for (let n = 0; n < 2; n++)
      await expect(ensure(service(1, { ...proxied, 'backend-protocol': 'ssl' }))).rejects.toThrow(
        'Refused',
      );
    expect((await balancer()).listeners).toEqual(listeners);
  });

  test.each([
    ['outtree', 'b', ['a']],
    ['upstream', 'a', undefined],
  ] as const)(
    "under the policy '%s', a new default certificate does not cost the old one",
    async (policy, first, more) => {
      world.aws.settings.policy = policy;
      const { ensure } = await setUp();
      await ensure(service(1, { ...NLB, 'ssl-cert': certificateArn('a') }));
      await ensure(
        service(1, { ...NLB, 'ssl-cert': `${certificateArn('b')},${certificateArn('a')}` }),
      );
      const [listener] = (await world.aws.inventory()).networkLoadBalancers[0]!.listeners;
      expect([listener!.certificate, listener!.moreCertificates]).toEqual([
        certificateArn(first),
        more?.map((each) => certificateArn(each)),
      ]);
    },
  );

  test.each([
    { 'extra-security-groups': 'sg-0123abcd' },
    { 'security-groups': 'by-name' },
    { 'ip-address-type': 'v6' },
    { attributes: 'deletion_protection.enabled=yes' },
  ])('that upstream serves with %j is taken over with a warning', async (suffixes) => {
    const { nodes, ensure } = await setUp();
    await ensure(service(1, NLB));
    const { reasons } = await restart(nodes.slice(1));
    world.aws.clearCalls();
    expect(await reasons(service(1, { ...NLB, ...suffixes }))).toEqual(['AnnotationIgnored']);
    expect(world.mutations()).toEqual(['DeregisterTargets']);
  });

  test('follows the Nodes when AWS refuses it a zone', async () => {
    world.useOurPolicy();
    const { nodes, ensure } = await setUp();
    await ensure(service(1, NLB));
    world.aws.settings.unsupportedZones = ['us-east-1b'];
    const subnetId = await world.addSubnet('public-b', 'us-east-1b', '10.0.1.0/24');
    const { node } = await world.cluster.launchInstance({ subnetId });
    const { unapplied } = await ensure(service(1, NLB), [nodes[1]!, node]);
    expect(unapplied).toEqual([
      {
        reason: 'ZonesNotAdded',
        message: expect.stringContaining('AvailabilityZoneNotSupported') as string,
      },
    ]);
    expect(await backends()).toEqual(['node-2', 'node-3']);
  });

  test('at its quota of targets lets the old ones go first, and takes as many as fit', async () => {
    const { ensure } = await setUp();
    world.aws.settings.targetsPerNlb = 2;
    await ensure(service(1, NLB));
    const more = await world.launchNodes(3);
    await expect(ensure(service(1, NLB), more)).rejects.toThrow('TooManyTargets');
    expect(await backends()).toHaveLength(2);
    await ensure(service(1, NLB), more.slice(1));
    expect(await backends()).toEqual(['node-4', 'node-5']);
  });

  const PROBED = { ...NLB, 'healthcheck-protocol': 'HTTP', 'healthcheck-interval': '5' };

  test('edits a health check in place, and still knows that target group without its tags', async () => {
    world.aws.settings.policy = 'upstream';
    const { ensure } = await setUp();
    const empty = await world.aws.inventory();
    await ensure(service(1, NLB));
    world.aws.clearCalls();
    await ensure(service(1, PROBED));
    expect(world.mutations()).toEqual(['ModifyTargetGroup']);
    await world.aws.elbv2.deleteLoadBalancer({
      LoadBalancerArn: (await world.aws.elbv2.describeLoadBalancers({})).LoadBalancers![0]!
        .LoadBalancerArn,
    });
    await (await restart([])).loadBalancers.delete(service(1, PROBED), call);
    expect(await world.aws.inventory()).toEqual(empty);
  });

  test('otherwise keeps the old targets serving until the new ones are healthy', async () => {
    const { nodes, ensure, reasons } = await setUp();
    await ensure(service(1, NLB));
    const groupOf80 = async () =>
      (await world.aws.inventory()).networkLoadBalancers[0]!.listeners.find(
        ({ port }) => port === 80,
      )!.targetGroup;
    const old = await groupOf80();
    world.aws.faults.fail('ModifyTargetGroup', { code: 'InvalidConfigurationRequest' });
    world.aws.settings.targetInitialMs = Infinity;
    expect(await ensure(service(1, PROBED))).toMatchObject({
      unapplied: [{ reason: 'WaitingForTargets' }],
      recheckAfterMs: 10_000,
    });
    expect(await reasons(service(1, PROBED), nodes.slice(1))).toEqual(['WaitingForTargets']);
    expect(await paths(world.aws, name)).toEqual(['65535>node-2:30001', '80>node-2:30001']);

    world.aws.settings.targetInitialMs = 0;
    world.aws.settings.failsHealthCheck = ({ checkProtocol }) => checkProtocol === 'HTTP';
    await expect(ensure(service(1, PROBED))).rejects.toThrow('passes its health check');
    expect(await groupOf80()).toBe(old);

    world.aws.settings.failsHealthCheck = () => false;
    expect(await reasons(service(1, PROBED))).toEqual([]);
    expect(await groupOf80()).not.toBe(old);
    expect((await balancer()).listeners).toHaveLength(1);
    expect((await world.aws.inventory()).targetGroups).toHaveLength(1);
  });
});
