import { expect, it } from 'vitest';
import { lenient, network, type Spec, subnet, type Suffixes } from '../../../test/samples.js';
import type { NetworkModel } from '../model/network.js';
import { chooseAddressType, chooseExposure, hidesClients } from './exposure.js';

const GIVEN = { 'security-groups': 'sg-1,sg-3' };
const HIDDEN = { 'target-group-attributes': 'preserve_client_ip.enabled=false' };
const IPV6 = { ipFamilies: ['IPv4', 'IPv6'] };
const RANGED = { loadBalancerSourceRanges: ['10.0.0.0/8'] };
const OPEN = { loadBalancerSourceRanges: ['0.0.0.0/0', '::/0'] };
const GARBLED = { loadBalancerSourceRanges: ['office'] };
const MANAGED = { managedMode: true };
const BARE = { existing: {} };
const GROUPED = { existing: { SecurityGroups: ['sg-2'] } };
const OWN = { ...GROUPED, hasOwnGroupAttached: true };
const BOTH = { dualStack: true };
const DUAL = { existing: { IpAddressType: 'dualstack' } } as const;
const NO_IPV6 = { subnets: [subnet('a1', { hasIpv6: false })] };
const NO_ROUTE = { subnets: [subnet('a1', { isPublicOverIpv6: false })] };

type Facts = Partial<Parameters<typeof chooseExposure>[1]>;

it.each<[string, Suffixes, Spec, Facts, string, boolean, string?]>([
  ['a new NLB', {}, {}, {}, 'untouched', false],
  ['a new NLB with source ranges', {}, RANGED, {}, 'untouched', true],
  ['a new NLB in managed mode', {}, RANGED, MANAGED, 'own', false],
  ['an NLB with a group in managed mode', {}, {}, { ...MANAGED, ...GROUPED }, 'own', false],
  ['an NLB without one in managed mode', {}, {}, { ...MANAGED, ...BARE }, 'untouched', false],
  ['an NLB with its own, in any mode', {}, {}, OWN, 'own', false],
  ['the annotation', GIVEN, {}, MANAGED, 'given', false],
  ['the annotation with source ranges', GIVEN, RANGED, MANAGED, 'given', true],
  [
    'the annotation, invalid',
    { 'security-groups': 'x' },
    {},
    { ...MANAGED, ...GROUPED },
    'untouched',
    false,
  ],
  [
    'the annotation, too late',
    GIVEN,
    {},
    { ...MANAGED, ...BARE },
    'untouched',
    false,
    'AnnotationIgnored: .*recreate',
  ],
  ['a new dual-stack NLB open to all', {}, {}, BOTH, 'untouched', false],
  ['one whose ranges admit all', HIDDEN, OPEN, BOTH, 'untouched', false],
  ['a new dual-stack NLB with source ranges', {}, RANGED, BOTH, 'own', false],
  [
    'a dual-stack NLB without a group',
    {},
    RANGED,
    { ...BOTH, ...BARE },
    'untouched',
    true,
    'SourceRangesNotEnforced: .*IPv6.*; recreate',
  ],
  ['one whose ranges are invalid', {}, GARBLED, { ...BOTH, ...BARE }, 'untouched', true],
  [
    "a dual-stack NLB with the user's group",
    GIVEN,
    RANGED,
    { ...BOTH, ...MANAGED },
    'given',
    true,
    'IPv6.*; put the ranges in sg-1, sg-3',
  ],
  ['a new NLB that hides its clients', HIDDEN, RANGED, {}, 'own', false],
  [
    'an old one that is to hide them',
    HIDDEN,
    RANGED,
    BARE,
    'untouched',
    true,
    'SourceRangesNotEnforced: preserve_client_ip',
  ],
  ['an old one with its own group', HIDDEN, RANGED, { ...OWN, ...BOTH }, 'own', false],
])('the security groups for %s', (_, suffixes, spec, facts, groups, nodesEnforce, warning) => {
  const setting = facts.managedMode ? 'NLBSecurityGroupMode=Managed' : '';
  const model = lenient({ type: 'nlb', ...suffixes }, spec, setting) as NetworkModel;
  const usual = {
    existing: undefined,
    dualStack: false,
    managedMode: false,
    hasOwnGroupAttached: false,
  };
  const { unapplied, ...chosen } = chooseExposure(model, { ...usual, ...facts });
  expect(chosen).toEqual({ groups, nodesEnforce });
  expect(unapplied.map(({ reason, message }) => `${reason}: ${message}`)).toEqual(
    warning ? [expect.stringMatching(warning)] : [],
  );
});

it.each<[Suffixes, Spec, boolean, boolean]>([
  [{}, RANGED, true, true],
  [{}, RANGED, false, false],
  [{}, {}, true, false],
  [HIDDEN, RANGED, false, true],
])(
  'with %j, %j and IPv6 %s, clients are hidden from the ranges: %s',
  (suffixes, spec, dualStack, expected) => {
    expect(hidesClients(network(suffixes, spec), dualStack)).toBe(expected);
  },
);

const typed = (value: string) => ({ 'ip-address-type': value });

it.each<[string, Suffixes, Spec, object, string, string?]>([
  ['is not asked for', {}, {}, { ...BARE, ...NO_IPV6 }, 'ipv4'],
  ['is asked for', {}, IPV6, BARE, 'dualstack'],
  ['is asked for by the annotation', typed('dualstack'), {}, {}, 'dualstack'],
  ['is refused by the annotation', typed('ipv4'), IPV6, { ...DUAL, ...NO_IPV6 }, 'ipv4'],
  ['was turned on by hand', {}, {}, DUAL, 'dualstack'],
  ['is no longer asked for', {}, {}, { ...DUAL, ...NO_IPV6, isEdited: true }, 'ipv4'],
  [
    'is on, and the annotation mistyped',
    typed('dual'),
    {},
    { ...DUAL, isEdited: true },
    'dualstack',
  ],
  ['is off, and the annotation mistyped', typed('dual'), IPV6, BARE, 'ipv4'],
  ['is missing from a subnet', {}, IPV6, NO_IPV6, 'ipv4', 'no IPv6 range'],
  ['has no route', {}, IPV6, { ...BARE, ...NO_ROUTE }, 'ipv4', 'no IPv6 route'],
  ['needs none for a new internal NLB', { internal: 'true' }, IPV6, NO_ROUTE, 'dualstack'],
  [
    'needs none for an old one',
    {},
    IPV6,
    { existing: { Scheme: 'internal' }, ...NO_ROUTE },
    'dualstack',
  ],
  [
    'is on, whatever stands against it',
    {},
    { ...IPV6, ...RANGED },
    { ...DUAL, ...NO_IPV6 },
    'dualstack',
  ],
  [
    'would get round the source ranges',
    {},
    { ...IPV6, ...RANGED },
    BARE,
    'ipv4',
    'no security group',
  ],
  ['can be held to them', {}, { ...IPV6, ...RANGED }, GROUPED, 'dualstack'],
])('the address type when IPv6 %s', (_, suffixes, spec, facts, addressType, obstacle) => {
  const usual = { existing: undefined, subnets: [subnet('a1')], isEdited: false };
  expect(chooseAddressType(network(suffixes, spec), { ...usual, ...facts })).toEqual({
    addressType,
    obstacle: obstacle && (expect.stringContaining(obstacle) as string),
  });
});

it('hides no clients while the attributes are invalid', () => {
  const model = { ...network({}, RANGED), targetGroupAttributes: undefined };
  expect(hidesClients(model, false)).toBe(false);
});
