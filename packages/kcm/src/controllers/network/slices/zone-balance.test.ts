import { expect, it } from 'vitest';
import { sample } from '../../../../test/samples.js';
import { balanceZones, wantsZoneBalance, zoneShares } from './zone-balance.js';

const EVEN = { a: 0.5, b: 0.5 };

it.each([
  [{ 'topology-mode': 'Auto' }, true],
  [{ 'topology-aware-hints': 'auto' }, true],
  [{ 'topology-aware-hints': 'disabled', 'topology-mode': 'Auto' }, false],
  [{}, false],
])('%j asks for balance: %s', (short, wants) => {
  const annotations = Object.fromEntries(
    Object.entries(short).map(([key, mode]) => [`service.kubernetes.io/${key}`, mode]),
  );
  expect(wantsZoneBalance(sample('web', { annotations }))).toBe(wants);
});

const node = (zone?: string, cpu?: string, labels = {}, status = 'True') =>
  sample(
    'n',
    { labels: { 'topology.kubernetes.io/zone': zone, ...labels } },
    { status: { conditions: [{ type: 'Ready', status }], allocatable: cpu && { cpu } } },
  );

it.each([
  ['a worker', node('a', '2000m'), { a: 0.75, b: 0.25 }],
  ['an unready node', node('a', '2', {}, 'False'), EVEN],
  ['a control plane', node('a', '2', { 'node-role.kubernetes.io/control-plane': '' }), EVEN],
  ['an older control plane', node('a', '2', { 'node-role.kubernetes.io/master': '' }), EVEN],
  ['a node without a zone', node(undefined, '2'), undefined],
  ['a node without CPU', node('a'), undefined],
])('the shares of two equal zones and %s', (_, third, shares) => {
  expect(zoneShares([node('a', '1'), node('b', '1'), third])).toEqual(
    shares && new Map(Object.entries(shares)),
  );
});

/** Each letter is an endpoint in that zone. `-` is not ready, and `?` has no zone. */
function hints(zones: string, shares?: Record<string, number>, published = '') {
  const endpoints = zones.split('').map((zone, id) => ({
    addresses: [`${id}`],
    zone: zone === '?' ? undefined : zone,
    conditions: { ready: zone !== '-' },
  }));
  const before = published
    .split('')
    .map((name, id) => ({ addresses: [`${id}`], hints: { forZones: [{ name }] } }));
  const { groups, obstacle } = balanceZones(
    [{ endpoints }],
    shares && new Map(Object.entries(shares)),
    before,
  );
  const hinted = groups[0]?.endpoints
    .map((each) => each.hints?.forZones?.[0]?.name ?? '-')
    .join('');
  return { hinted, obstacle };
}

it.each([
  ['stay at home when they are even', 'ab-', EVEN, '', 'ab-'],
  ['are lent to a zone that has too few', 'aaab', EVEN, '', 'baab'],
  ['follow the CPU', 'aabb', { a: 0.75, b: 0.25 }, '', 'aaab'],
  ['are not lent for half an endpoint', 'aaaabbb', EVEN, '', 'aaaabbb'],
  ['go to the poorest zone first', 'aaaa', { a: 0.25, b: 0.51, c: 0.24 }, '', 'bbca'],
  ['stay lent', 'aaab', EVEN, 'aabb', 'aabb'],
  ['stay lent while another follows', 'aaaaab', EVEN, 'aabaab', 'babaab'],
  ['come home when there is no need', 'aabb', EVEN, 'bbaa', 'aabb'],
  ['leave a zone that is gone', 'aaab', EVEN, 'aacb', 'baab'],
])('endpoints %s', (_, zones, shares, published, hinted) => {
  expect(hints(zones, shares, published)).toEqual({ hinted });
});

it.each([
  ['ab', undefined, 'a ready node'],
  ['aa', { a: 1 }, 'two zones'],
  ['-', EVEN, '0 ready endpoints'],
  ['aab', EVEN, '3 ready endpoints'],
  ['a?', EVEN, "endpoint's node"],
])('%s get no hints under %j', (zones, shares, cause) => {
  const { hinted, obstacle } = hints(zones, shares);
  expect(hinted).toBe('-'.repeat(zones.length));
  expect(obstacle).toContain(cause);
});

it('gives a finite share to a node with more CPU than a number holds', () => {
  expect(zoneShares([node('a', '1e400'), node('b', '1e400')])).toEqual(
    new Map(Object.entries(EVEN)),
  );
});
