import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseCloudConfig } from '../../config/cloud-config.js';
import { ClusterTags } from '../../tags.js';
import { ServiceAnnotations } from '../model/annotations.js';
import { networkModel } from '../model/network.js';
import { diffNodeRules, NOBODY, type NodeAccess, purposeOf, rulesByAddress } from './node-rules.js';
import {
  allTrafficFrom,
  type Group,
  mtuRule,
  portRule,
  type Rule,
  ruleText,
  toGroup,
  without,
} from './rules.js';

const cluster = new ClusterTags('demo');
const group = (rules: readonly Rule[], tags = cluster.owned): Group => ({
  id: 'sg-nodes',
  name: '',
  description: '',
  tags,
  rules,
});
const nothing: NodeAccess = {
  loadBalancer: 'a1',
  nodeGroupIds: new Set(),
  wanted: [],
  sources: [],
};

function access(uid: string, nodePort: number, ranges: string[]): NodeAccess {
  const service = {
    metadata: { namespace: 'n', name: 's', uid },
    spec: { ports: [{ port: 80, nodePort }] },
  };
  const model = networkModel(service, new ServiceAnnotations(service), {
    cluster,
    config: parseCloudConfig(),
    clusterName: '',
  });
  return {
    loadBalancer: model.name,
    nodeGroupIds: new Set(['sg-nodes']),
    sources: [],
    ...rulesByAddress(model, ranges, ['10.0.0.0/24']),
  };
}

function applied(wanted: NodeAccess, rules: readonly Rule[]): Rule[] {
  const [change] = diffNodeRules(wanted, [group(rules)], cluster, NOBODY);
  return [...without(rules, change?.revoke ?? []), ...(change?.add ?? [])];
}

test('NLBs that come, change and go in any order keep what the others need, and leave nothing', () => {
  const byHand = [
    allTrafficFrom('sg-nodes'),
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
      expect(diffNodeRules(wanted, [group(rules)], cluster, NOBODY)).toEqual([]);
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

test("a borrowed group's rule is revoked only where it can be ours", () => {
  const leaving = { ...nothing, sources: ['sg-lb'] };
  const rule = allTrafficFrom('sg-lb');
  const revoked = (found: Group, wanted = leaving, others = NOBODY) =>
    diffNodeRules(wanted, [found], cluster, others).length > 0;
  expect(revoked(group([rule]))).toBe(true);
  expect(revoked(group([{ ...rule, description: 'by hand' }]))).toBe(false);
  expect(revoked(group([portRule('tcp', 22, 'sg-lb')]))).toBe(false);
  expect(revoked(group([rule], new Map()))).toBe(false);
  expect(revoked(group([rule]), { ...leaving, partial: true })).toBe(false);
  expect(revoked(group([rule]), leaving, { ...NOBODY, groupIds: new Set(['sg-lb']) })).toBe(false);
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
