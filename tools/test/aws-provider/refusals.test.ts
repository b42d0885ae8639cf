import type { CloudService } from '@outtree/cloud-provider-api';
import { describe, expect, test } from 'vitest';
import { certificateArn, type GlobalKeys } from '../../src/aws/index.js';
import { recordingCall, useAws } from './harness.js';
import { nameOf, NLB, service, type Suffixes, tcp } from './services.js';
import { paths, pathsIn, readWiring } from './traffic.js';

const world = useAws({ zones: 2, longestSleepMs: 1 });

const MANAGED = { NLBSecurityGroupMode: 'Managed' };
const [FIRST_CERT, SECOND_CERT] = [certificateArn('first'), certificateArn('second')];
const TLS = { 'ssl-cert': FIRST_CERT, 'ssl-ports': '443' };
const PORTS = { ports: [tcp(80, 30080), tcp(443, 30443)] };
/** Port 80 gets another number, a port comes, and the clients and the health check change. */
const EDITED = {
  ports: [tcp(8080, 30080), tcp(443, 30443), tcp(81, 30081)],
  loadBalancerSourceRanges: ['192.0.2.0/24'],
  externalTrafficPolicy: 'Local',
  healthCheckNodePort: 32000,
};
const SETTINGS = {
  ...TLS,
  'ssl-negotiation-policy': 'ELBSecurityPolicy-TLS-1-2-2017-01',
  'cross-zone-load-balancing-enabled': 'true',
  'additional-resource-tags': 'team=web',
};
const CLASSIC_SETTINGS = { ...SETTINGS, 'ssl-cert': SECOND_CERT, 'proxy-protocol': '*' };
const NLB_SETTINGS = {
  ...NLB,
  ...SETTINGS,
  'ssl-cert': `${SECOND_CERT},${certificateArn('third')}`,
  'target-group-attributes': 'deregistration_delay.timeout_seconds=30',
};
const REPLACED = { internal: 'true', 'allow-replacement': 'true' };

/** `given` stands for a security group of the user's, and `spare` is a second subnet in a zone. */
type Stage = readonly [Suffixes, CloudService['spec']?];
type Story = readonly [string, GlobalKeys, Stage | undefined, Stage | undefined];

const TAGGED = { ...TLS, 'additional-resource-tags': 'old=1' };
const STORIES: Story[] = [
  ['the creation of a classic ELB', {}, undefined, [CLASSIC_SETTINGS]],
  ['the creation of an NLB', MANAGED, undefined, [NLB_SETTINGS]],
  ['an edit of a classic ELB', {}, [TAGGED], [CLASSIC_SETTINGS, EDITED]],
  [
    'a classic ELB that changes its protocols, groups and subnets',
    {},
    [{ ...TLS, 'security-groups': 'given', subnets: 'public-a,public-b' }],
    [{ ...TLS, 'backend-protocol': 'https', subnets: 'spare,public-b' }],
  ],
  ['an edit of an NLB', {}, [{ ...NLB, ...TAGGED }], [NLB_SETTINGS, EDITED]],
  [
    'an NLB that changes its group, zones, families and target groups',
    MANAGED,
    [{ ...NLB, ...TLS, subnets: 'public-a', 'security-groups': 'given' }],
    [
      {
        ...NLB,
        ...TLS,
        subnets: 'public-a,public-b',
        'backend-protocol': 'ssl',
        'ip-address-type': 'dualstack',
      },
    ],
  ],
  ['the replacement of a classic ELB', {}, [{}], [REPLACED]],
  ['the replacement of an NLB', {}, [NLB], [{ ...NLB, ...REPLACED }]],
  ['a change of type', MANAGED, [{ 'security-groups': 'given' }], [{ ...NLB, ...REPLACED }]],
  ['the deletion of a classic ELB', {}, [{ 'security-groups': 'given' }], undefined],
  ['the deletion of an NLB', MANAGED, [NLB], undefined],
];

/** With these refused, no manager could let a new Node in, or an old one out. */
const NEEDED_TO_JOIN = /^(Register|AuthorizeSecurityGroupIngress)/;
const NEEDED_TO_LEAVE = /^Deregister/;
/** A role without this loses only the removal of a tag, or a change without a break. */
const QUIETLY_OPTIONAL = /^(RemoveTags|DeleteTags|SetLoadBalancerListenerSSLCertificate)$/;

const nodeGroups = { newcomer: 'pool' };
const name = nameOf(service(1));
const nodePortOf = (path: string) => path.split(':')[1]!;

describe.each(STORIES)('%s', (_, keys, first, second) => {
  async function setUp() {
    const { aws, cluster } = world;
    const nodes = await world.launchNodes(2);
    const [given, pool] = [
      await world.createGroup('given'),
      await world.createGroup('pool', cluster.clusterTag),
    ];
    const { node: newcomer } = await cluster.launchInstance({
      name: 'newcomer',
      securityGroupIds: [pool],
    });
    const IpPermissions = [{ IpProtocol: '-1', IpRanges: [{ CidrIp: '0.0.0.0/0' }] }];
    await aws.ec2.authorizeSecurityGroupIngress({ GroupId: given, IpPermissions });
    if (second?.[0].subnets?.includes('spare'))
      await world.addSubnet('spare', 'us-east-1a', '10.0.50.0/24');
    if (second?.[0]['ip-address-type']) await cluster.enableIpv6();
    aws.settings.refusalsAfterRelease = 0;
    return { nodes, newcomer, given };
  }

  /** Plays the story with a new provider, and one action refused from its second stage on. */
  async function play(
    { nodes, newcomer, given }: Awaited<ReturnType<typeof setUp>>,
    refused?: string,
  ) {
    const { aws } = world;
    const serviceAt = ([suffixes, spec]: Stage) =>
      service(
        1,
        { ...suffixes, ...(suffixes['security-groups'] && { 'security-groups': given }) },
        spec ?? PORTS,
      );
    const { loadBalancers } = await world.start(keys);
    if (first) await loadBalancers.ensure(serviceAt(first), nodes, recordingCall());
    const served = await paths(aws, name);

    /** All that the Service would be told. */
    async function sync(backends: typeof nodes) {
      const call = recordingCall();
      const work = second
        ? loadBalancers.ensure(serviceAt(second), backends, call)
        : loadBalancers.delete(serviceAt(first!), call);
      const outcome = await work.catch((error: unknown) => ({ error, text: String(error) }));
      return JSON.stringify([outcome, call.warnings]);
    }
    const allow = refused ? aws.faults.fail(refused, { code: 'Refused' }) : undefined;
    aws.clearCalls();
    const told = await sync(nodes);
    const actions = [...new Set(world.mutations())];
    const settled = await paths(aws, name);
    const rolled = [nodes[1]!, newcomer];
    const end = () => loadBalancers.delete(serviceAt((second ?? first)!), recordingCall());
    return { served, told, actions, settled, allow, roll: () => sync(rolled), end };
  }

  async function expectServing(
    { served, settled, roll }: Awaited<ReturnType<typeof play>>,
    refused = '',
  ) {
    // Whatever its number now, some port still leads to each node port of each Node.
    const ends = (all: string[]) => all.map((path) => path.split('>')[1]);
    expect(ends(settled), refused).toEqual(expect.arrayContaining(ends(served)));
    await roll();
    const after = await paths(world.aws, name, { nodeGroups });
    const nodePorts = new Set(settled.map(nodePortOf));
    const staying = NEEDED_TO_JOIN.test(refused) ? ['node-2'] : ['node-2', 'newcomer'];
    const expected = [...nodePorts].flatMap((port) => staying.map((node) => `${node}:${port}`));
    expect(ends(after), refused).toEqual(expect.arrayContaining(expected));
    if (!NEEDED_TO_LEAVE.test(refused)) expect(after.join(), refused).not.toContain('node-1');
    return after;
  }

  test('keeps serving and names the cause, whichever action AWS refuses, and ends once it does not', async () => {
    const stage = await setUp();
    const empty = await readWiring(world.aws);
    const clean = await play(stage);
    expect(clean.told).not.toContain('error');
    world.aws.clearCalls();
    const goal = second ? await expectServing(clean) : [];
    const ofTheRoll = world.mutations().filter((action) => !clean.actions.includes(action));
    const actions = [...clean.actions, ...new Set(ofTheRoll)];
    const { counts } = await readWiring(world.aws);

    let played = clean;
    for (const refused of actions) {
      // A deletion takes fewer calls than a new cluster.
      if (second) await played.end();
      expect(await readWiring(world.aws), refused).toEqual(empty);
      played = await play(stage, refused);
      if (clean.actions.includes(refused)) expect(played.told, refused).toContain(refused);
      if (second) await expectServing(played, refused);
      else if (refused === 'DeleteLoadBalancer') expect(played.settled).toEqual(played.served);

      played.allow!();
      expect(await played.roll(), refused).not.toContain('error');
      const wiring = await readWiring(world.aws);
      expect(pathsIn(wiring, name, { nodeGroups }), refused).toEqual(goal);
      expect(wiring.counts, refused).toEqual(counts);
    }
  }, 600_000);

  test.each(['upstream', 'kops'] as const)(
    "keeps serving under the policy '%s'",
    async (policy) => {
      world.aws.settings.policy = policy;
      const played = await play(await setUp());
      const denied = world.aws.mutations().filter(({ status }) => status === 403);
      for (const { action } of denied)
        if (!QUIETLY_OPTIONAL.test(action)) expect(played.told).toContain(action);
      if (second) expect(await expectServing(played)).not.toEqual([]);
      else expect(played.settled).toEqual([]);
    },
  );
});
