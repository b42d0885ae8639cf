import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  cluster,
  group,
  network,
  type Spec,
  type Suffixes,
  tagsOf,
} from '../../../test/samples.js';
import type { NetworkModel } from '../model/network.js';
import { wantedNodePort } from '../network/routing.js';
import {
  bridgeRules,
  diffNodeRules,
  ownGroupRule,
  rulesOf,
  NOBODY,
  type NodeAccess,
  type OtherUsers,
  probedPort,
  purposeOf,
  rulesByAddress,
} from './node-rules.js';
import {
  allTrafficFrom,
  mtuRule,
  portRule,
  type Rule,
  ruleText,
  toGroup,
  without,
} from './rules.js';

const nodePorts = ({ listeners }: NetworkModel) =>
  listeners.map((wanted) => wantedNodePort({ wanted }));

const NODES = 'sg-nodes';
const nothing: NodeAccess = {
  loadBalancer: 'a1',
  nodeGroupIds: new Set(),
  wanted: [],
  sources: [],
};

function access(uid: string, nodePort: number, ranges: string[]): NodeAccess {
  const model = { ...network({}, { ports: [{ port: 80, nodePort }] }), name: `a${uid}` };
  return {
    loadBalancer: model.name,
    nodeGroupIds: new Set([NODES]),
    sources: [],
    ...rulesByAddress(model.name, nodePorts(model), ranges, ['10.0.0.0/24']),
  };
}

function applied(wanted: NodeAccess, rules: readonly Rule[]): Rule[] {
  const [change] = diffNodeRules(wanted, [group(NODES, rules)], cluster, NOBODY);
  return [...without(rules, change?.revoke ?? []), ...(change?.add ?? [])];
}

test('NLBs that come, change and go in any order keep what the others need, and leave nothing', () => {
  const byHand = [
    allTrafficFrom(NODES),
    mtuRule('192.0.2.0/24'),
    portRule('tcp', 30001, '0.0.0.0/0', 'by hand'),
  ];
  const ranges = fc.subarray(['0.0.0.0/0', '10.0.0.0/24', '192.0.2.0/24'], { minLength: 1 });
  const property = fc.property(fc.array(fc.tuple(fc.nat(2), fc.option(ranges))), (edits) => {
    const live = new Map<number, NodeAccess>();
    let rules: Rule[] = byHand;
    for (const [n, edit] of [...edits, [0, null], [1, null], [2, null]] as const) {
      const wanted = edit
        ? access(String(n), 30000 + n, edit)
        : { ...nothing, loadBalancer: `a${n}` };
      live.set(n, wanted);
      rules = applied(wanted, rules);
      expect(diffNodeRules(wanted, [group(NODES, rules)], cluster, NOBODY)).toEqual([]);
      const ports = [...live.values()]
        .flatMap((each) => each.wanted)
        .filter(({ protocol }) => protocol === 'tcp');
      const mtu = rules
        .filter((rule) => purposeOf(rule).purpose === 'client')
        .map(({ source }) => mtuRule(source));
      expect(without([...byHand, ...ports, ...mtu], rules).map(ruleText)).toEqual([]);
    }
    expect(rules).toEqual(byHand);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

const [ANY, OFFICE, SUBNET] = ['0.0.0.0/0', '192.0.2.0/24', '10.0.0.0/24'];
const client = (source: string, owner = 'a1', protocol = 'tcp', port = 30080) =>
  portRule(protocol, port, source, `kubernetes.io/rule/nlb/client=${owner}`);
const health = (port: number, owner = 'a1') =>
  portRule('tcp', port, SUBNET, `kubernetes.io/rule/nlb/health=${owner}`);
const mtu = (source: string) => mtuRule(source, 'kubernetes.io/rule/nlb/mtu');

describe('an NLB without a security group', () => {
  const TLS = { 'ssl-cert': 'arn:aws:acm:x', 'backend-protocol': 'ssl' };
  const LOCAL = { externalTrafficPolicy: 'Local', healthCheckNodePort: 32000 };
  const over = (...protocols: string[]) => ({
    ports: protocols.map((protocol) => ({ port: 80, nodePort: 30080, protocol })),
  });
  const [tcp, udp, probe] = [client(ANY), client(ANY, 'a1', 'udp'), health(30080)];

  test.each<[string, Suffixes, Spec, string, Rule[], Rule[]?]>([
    ['TCP from anywhere', {}, {}, ANY, [tcp], [probe]],
    ['TCP from a range', {}, {}, OFFICE, [client(OFFICE), probe]],
    ['TLS to the Nodes', TLS, {}, ANY, [tcp], [probe]],
    ['UDP', {}, over('UDP'), ANY, [udp, health(10256)]],
    ['TCP and UDP', {}, over('TCP', 'UDP'), ANY, [tcp, udp], [probe]],
    ['the traffic policy Local', {}, LOCAL, ANY, [tcp, health(32000)]],
  ])('needs rules for %s', (_, suffixes, spec, range, wanted, tolerated) => {
    expect(rulesByAddress('a1', nodePorts(network(suffixes, spec)), [range], [SUBNET])).toEqual({
      wanted: [...wanted, mtu(range)],
      tolerated,
    });
  });

  test.each([
    [undefined, 30080],
    ['traffic-port', 30080],
    ['10256', 10256],
  ])('with the probe port %s probes %i', (port, probed) => {
    expect(probedPort(port, 30080)).toBe(probed);
  });
});

describe("the Nodes' group", () => {
  interface Situation extends Partial<NodeAccess> {
    readonly others?: Partial<OtherUsers>;
    readonly untagged?: boolean;
  }
  const USED = { nodeGroupIds: new Set([NODES]) };
  const all = allTrafficFrom('sg-lb');
  const changes = (rules: Rule[], { others, untagged, ...given }: Situation) =>
    diffNodeRules(
      { ...nothing, sources: ['sg-lb', NODES], ...given },
      [group(NODES, rules, untagged ? tagsOf() : cluster.owned)],
      cluster,
      { ...NOBODY, ...others },
    ).map(({ add, revoke }) => ({ add, revoke }));
  const alive = { loadBalancers: new Set(['a2']) };
  const probing = { probes: new Set([ruleText(health(1))]) };

  test.each<[string, Rule, Situation]>([
    ["the load balancer's group", all, {}],
    ['that group, when no backend is left in it', all, { wanted: [all], tolerated: [all] }],
    ['that group, while untagged but in use', all, { ...USED, untagged: true }],
    ['that group, while only other backends are unknown', all, { ...USED, partial: true }],
    ['its clients', client(ANY), {}],
    [
      'former clients, while a backend still has it',
      client(ANY),
      { carriedGroupIds: new Set([NODES]) },
    ],
    ['its probes', health(1), {}],
    ['probes that it took over from a deleted NLB', health(1, 'a2'), { probePorts: [1] }],
  ])('loses the rule for %s', (_, rule, situation) => {
    expect(changes([rule], situation)).toEqual([{ add: [], revoke: [rule] }]);
  });

  test.each<[string, Rule, Situation]>([
    ['is wanted', all, { ...USED, wanted: [all] }],
    ['a backend may rely on', all, { carriedGroupIds: new Set([NODES]), wanted: [all] }],
    ['may be for probes from an unlisted subnet', health(1), { keepsProbes: true }],
    ['is tolerated', health(1), { ...USED, tolerated: [health(1)] }],
    ['has a description', { ...all, description: 'by hand' }, {}],
    ['is for one port', portRule('tcp', 22, 'sg-lb'), {}],
    ['is for another group', allTrafficFrom('sg-other'), {}],
    ['is for the group itself', allTrafficFrom(NODES), {}],
    ["may not be the cluster's", all, { untagged: true }],
    ['may serve an unknown backend', all, { partial: true }],
    ['serves another load balancer', all, { others: { groupIds: new Set(['sg-lb']) } }],
    ["is for another NLB's clients", client(ANY, 'a2'), {}],
    ['only looks like ours', portRule('tcp', 1, ANY, 'kubernetes.io/rule/alb/client=a1'), {}],
    ["is for another NLB's probes", health(1, 'a2'), { probePorts: [1], others: alive }],
    ["is for a deleted NLB's probes of another port", health(1, 'a2'), { probePorts: [2] }],
    ["is for a deleted NLB's probes, while ours has none", health(1, 'a2'), {}],
    ['is for probes that another NLB shares', health(1), { others: probing }],
    ['is an MTU rule that another has left', mtu(OFFICE), {}],
  ])('keeps a rule that %s', (_, rule, situation) => {
    expect(changes([rule], situation)).toEqual([]);
  });

  const [open, office] = [ANY, OFFICE].map((range) => [client(range), mtu(range)]) as [
    Rule[],
    Rule[],
  ];
  const overUdp = client(ANY, 'a1', 'udp');
  const neighbour = client(ANY, 'a2', 'tcp', 30081);

  test.each<[string, Rule[], Rule[], Rule[], Rule[]]>([
    ['the first clients of a range', [], open, open, []],
    ['more clients of a range', [neighbour, mtu(ANY)], open, [client(ANY)], []],
    ['the last clients of a range', open, [], [], open],
    ['clients of a range that others keep', [neighbour, ...open], [], [], [client(ANY)]],
    ['a change of range', open, office, office, open],
    ['a change of protocol', open, [overUdp, mtu(ANY)], [overUdp], [client(ANY)]],
    [
      'two ranges that go',
      [...open, client(OFFICE)],
      [],
      [],
      [client(ANY), client(OFFICE), mtu(ANY)],
    ],
    ["clients beside another's leftover", [...open, mtu(OFFICE)], [], [], open],
  ])('gains and loses MTU rules with %s', (_, rules, wanted, add, revoke) => {
    expect(changes(rules, { ...USED, wanted })).toEqual([{ add, revoke }]);
  });

  test('gains nothing if it has no backends, or admits the clients by a rule made by hand', () => {
    expect(changes([], { wanted: open })).toEqual([]);
    expect(changes([portRule('tcp', 30080, ANY)], { ...USED, wanted: open })).toEqual([]);
  });
});

test('permissions are the same rules however EC2 groups and spells them', () => {
  const ports = { FromPort: 80, ToPort: 80 };
  const [IpRanges, UserIdGroupPairs] = [[{ CidrIp: '10.0.0.0/8' }], [{ GroupId: 'sg-1' }]];
  const together = toGroup({
    IpPermissions: [{ IpProtocol: '6', ...ports, IpRanges, UserIdGroupPairs }],
  });
  const apart = toGroup({
    IpPermissions: [
      { IpProtocol: 'tcp', ...ports, IpRanges },
      { IpProtocol: 'tcp', ...ports, UserIdGroupPairs },
    ],
  });
  expect(together.rules).toHaveLength(2);
  expect(together.rules).toEqual(apart.rules);
});

test("the rules from an NLB's own group name it, as upstream's do", () => {
  const from = { source: 'sg-own', description: 'kubernetes.io/rule/nlb/client=a1' };
  const ports = { fromPort: 0, toPort: 65535 };
  const rules = [ownGroupRule('sg-own', 'a1'), ...bridgeRules('sg-own', 'a1')];
  expect(rules).toEqual([
    { ...from, protocol: '-1' },
    { ...from, ...ports, protocol: 'tcp' },
    { ...from, ...ports, protocol: 'udp' },
  ]);
  expect(rulesOf([group(NODES, [...rules, ownGroupRule('sg-other', 'a2')])], 'a1')).toEqual(rules);
});

test('ElbSecurityGroup is neither opened nor closed, though the Nodes have it', () => {
  const groups = [group(NODES, [allTrafficFrom('sg-old')])];
  const moving = {
    ...nothing,
    nodeGroupIds: new Set([NODES]),
    wanted: [allTrafficFrom('sg-new')],
    sources: ['sg-old'],
  };
  expect(diffNodeRules(moving, groups, cluster, NOBODY)).toHaveLength(1);
  expect(diffNodeRules({ ...moving, usersGroupId: NODES }, groups, cluster, NOBODY)).toEqual([]);
});
