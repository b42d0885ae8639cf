import { expect, it } from 'vitest';
import { tagsOf } from '../../../test/samples.js';
import {
  allTrafficFrom,
  mtuRule,
  portRule,
  ruleText,
  toGroup,
  toPermission,
  without,
} from './rules.js';

const WEB = { IpProtocol: 'tcp', FromPort: 80, ToPort: 80 };
const IpRanges = [{ CidrIp: '10.0.0.0/8' }];

it.each([
  ['all traffic from sg-1', allTrafficFrom('sg-1')],
  ['tcp 80 from 10.0.0.0/8', portRule('TCP', 80, '10.0.0.0/8', 'a description')],
  ['udp 1-9 from pl-1', { protocol: 'udp', fromPort: 1, toPort: 9, source: 'pl-1' }],
  ['icmp 3/4 from 10.0.0.0/8', mtuRule('10.0.0.0/8')],
  ['icmpv6 2/0 from ::/0', mtuRule('::/0')],
])('writes the rule %s', (text, rule) => {
  expect(ruleText(rule)).toBe(text);
});

it.each([
  ['10.0.0.0/8', { IpRanges: [{ CidrIp: '10.0.0.0/8', Description: 'why' }] }],
  ['::/0', { Ipv6Ranges: [{ CidrIpv6: '::/0', Description: 'why' }] }],
  ['sg-1', { UserIdGroupPairs: [{ GroupId: 'sg-1', Description: 'why' }] }],
  ['pl-1', { PrefixListIds: [{ PrefixListId: 'pl-1', Description: 'why' }] }],
])('turns a rule for %s into a permission and back', (source, from) => {
  const rule = portRule('TCP', 80, source, 'why');
  expect(toPermission(rule)).toEqual({ ...WEB, ...from });
  expect(toGroup({ IpPermissions: [{ ...WEB, ...from }] }).rules).toEqual([rule]);
});

it.each([
  ['protocol 1', { IpProtocol: '1' }, { protocol: 'icmp' }],
  ['protocol 6', { IpProtocol: '6' }, { protocol: 'tcp' }],
  ['protocol 17', { IpProtocol: '17' }, { protocol: 'udp' }],
  ['protocol 58', { IpProtocol: '58' }, { protocol: 'icmpv6' }],
  ['a protocol with no name', { IpProtocol: '50' }, { protocol: '50' }],
  ['all protocols and ports', { IpProtocol: '-1', FromPort: -1, ToPort: -1 }, { protocol: '-1' }],
  ['no source', { IpRanges: [{ Description: '' }] }, { protocol: '-1', source: '' }],
])('reads a permission with %s', (_, permission, rule) => {
  const { rules } = toGroup({ IpPermissions: [{ IpRanges, ...permission }] });
  expect(rules).toEqual([{ source: '10.0.0.0/8', ...rule }]);
});

it('reads a group, whatever EC2 leaves out', () => {
  const found = { GroupId: 'sg-1', GroupName: 'n', Description: 'd', Tags: [{ Key: 'k' }] };
  expect([toGroup(found), toGroup({})]).toEqual([
    { id: 'sg-1', name: 'n', description: 'd', tags: tagsOf({ k: '' }), rules: [] },
    { id: '', name: '', description: '', tags: tagsOf(), rules: [] },
  ]);
});

it('subtracts rules whatever their descriptions, and drops repeats', () => {
  const rule = (port: number, description?: string) => portRule('tcp', port, 'sg-1', description);
  expect(without([rule(1, 'a'), rule(2, 'a'), rule(2, 'b')], [rule(1)])).toEqual([rule(2, 'a')]);
});
