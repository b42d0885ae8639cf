import { expect, it } from 'vitest';
import { network, type Spec, subnet, type Suffixes } from '../../../test/samples.js';
import { chooseExposure } from './exposure.js';

type Facts = Partial<Parameters<typeof chooseExposure>[1]>;

const GIVEN = { 'security-groups': 'sg-1' };
const IPV6 = { ipFamilies: ['IPv4', 'IPv6'] };
const RANGED = { loadBalancerSourceRanges: ['10.0.0.0/8'] };
const MANAGED = { managedMode: true };
const BARE = { existing: {} };
const GROUPED = { existing: { SecurityGroups: ['sg-2'] } };
const DUAL = { existing: { IpAddressType: 'dualstack' } } as const;
const NO_IPV6 = { subnets: [subnet('a1', { hasIpv6: false })] };

function exposure(suffixes: Suffixes, spec: Spec, facts: Facts) {
  const { unapplied, ...chosen } = chooseExposure(network(suffixes, spec), {
    existing: undefined,
    subnets: [subnet('a1')],
    managedMode: false,
    hasOwnGroupAttached: false,
    wantedIpv6: false,
    ...facts,
  });
  return { ...chosen, reasons: unapplied.map(({ reason }) => reason) };
}

it.each<[string, Suffixes, Spec, Facts, string, string?]>([
  ['a new NLB', {}, RANGED, {}, 'untouched'],
  ['a new NLB in managed mode', {}, {}, MANAGED, 'own'],
  ['an NLB with a group in managed mode', {}, {}, { ...MANAGED, ...GROUPED }, 'own'],
  ['an NLB without one in managed mode', {}, {}, { ...MANAGED, ...BARE }, 'untouched'],
  ['an NLB with its own, in any mode', {}, {}, { ...GROUPED, hasOwnGroupAttached: true }, 'own'],
  ['the annotation in managed mode', GIVEN, {}, MANAGED, 'given'],
  ['the annotation in the default mode', GIVEN, {}, {}, 'untouched', 'AnnotationIgnored'],
  [
    'the annotation, too late',
    GIVEN,
    {},
    { ...MANAGED, ...BARE },
    'untouched',
    'AnnotationIgnored',
  ],
  ['a new dual-stack NLB open to all', {}, IPV6, {}, 'untouched'],
  [
    'one whose ranges admit all',
    {},
    { ...IPV6, loadBalancerSourceRanges: ['0.0.0.0/0', '::/0'] },
    {},
    'untouched',
  ],
  ['a new dual-stack NLB with source ranges', {}, { ...IPV6, ...RANGED }, {}, 'own'],
  ["a dual-stack NLB with someone's group", {}, { ...IPV6, ...RANGED }, GROUPED, 'untouched'],
])('the security groups for %s', (_, suffixes, spec, facts, groups, reason) => {
  expect(exposure(suffixes, spec, facts)).toMatchObject({
    groups,
    reasons: reason ? [reason] : [],
  });
});

it.each<[string, Spec, Facts, boolean, string?]>([
  ['is not asked for', {}, { ...BARE, ...NO_IPV6 }, false],
  ['is asked for', IPV6, BARE, true],
  ['was turned on by hand', {}, DUAL, true],
  ['is no longer asked for', {}, { ...DUAL, wantedIpv6: true }, false],
  ['is missing from a subnet', IPV6, NO_IPV6, false, 'IPv6NotEnabled'],
  ['is on, whatever is said of the subnets', IPV6, { ...DUAL, ...NO_IPV6 }, true],
  ['would get round the source ranges', { ...IPV6, ...RANGED }, BARE, false, 'IPv6NotEnabled'],
])('the address families when IPv6 %s', (_, spec, facts, dualStack, reason) => {
  expect(exposure({}, spec, facts)).toMatchObject({ dualStack, reasons: reason ? [reason] : [] });
});
