import { describe, expect, it } from 'vitest';
import { nodeWith } from '../../../../test/nodes.js';
import { ago, NOW } from '../../../../test/samples.js';
import { EvictionPace, evictionPolicy, lastEvictionAges, surveyZones, zoneOf } from './zones.js';

const ZONE = 'topology.kubernetes.io/zone';
const REGION = 'topology.kubernetes.io/region';
const node = (Ready: string, labels = {}, spec = {}) => nodeWith({ Ready }, spec, { labels });
const policy = evictionPolicy({
  'node-eviction-rate': 0.1,
  'secondary-node-eviction-rate': 0.01,
  'unhealthy-zone-threshold': 0.55,
  'large-cluster-size-threshold': 50,
} as never);

it.each([
  [10, 5, 0.1],
  [3, 2, 0.1],
  [5, 3, 0],
  [20, 11, 0],
  [50, 30, 0],
  [51, 30, 0.01],
  [5, 5, 0.1],
])('gives a zone of %i Nodes with %i down the rate %d', (size, down, rate) => {
  const nodes = Array.from({ length: size }, (_, n) => node(n < down ? 'Unknown' : 'True'));
  expect(surveyZones(nodes, policy).zones.get('')?.rate).toBe(rate);
});

const west = node('False', { [ZONE]: 'west' });

it.each([
  ['no Nodes', [], false],
  ['a ready Node in another zone', [west, node('True')], false],
  [
    'only an excluded one',
    [west, node('True', { 'node.kubernetes.io/exclude-disruption': '' })],
    true,
  ],
])('whether every zone is dark with %s', (_, nodes, allDark) => {
  expect(surveyZones(nodes, policy).allDark).toBe(allDark);
});

it.each([
  [{}, ''],
  [{ [ZONE]: 'z' }, ':z'],
  [{ [REGION]: 'r' }, 'r:'],
  [{ [REGION]: 'r', [ZONE]: 'z', 'failure-domain.beta.kubernetes.io/zone': 'old' }, 'r:old'],
])('puts a Node labelled %j in the zone %j', (labels, zone) => {
  expect(zoneOf(node('True', labels))).toBe(zone);
});

it.each([
  ['the newest date', [30, 10, 20], 10_000],
  ['this moment', [0], 0],
  ['no date in the future', [-1], undefined],
])("takes %s for a zone's last eviction", (_, ages, ageMs) => {
  const key = 'node.kubernetes.io/unreachable';
  const failed = ages.map((age) =>
    node('Unknown', {}, { taints: [{ key, effect: 'NoExecute', timeAdded: ago(age) }] }),
  );
  const others = [node('True'), node('True', {}, { taints: [] })];
  expect(lastEvictionAges([...failed, ...others], NOW).get('')).toBe(ageMs);
});

describe('in passes 5 s apart', () => {
  const admitted = (pace: EvictionPace, rate: number) =>
    [0, 5000, 10_000, 15_000].map(
      (now) => Array.from({ length: 9 }).filter(() => pace.admit('', rate, now)).length,
    );

  it.each([
    [0.1, [1, 0, 1, 0]],
    [1, [5, 5, 5, 5]],
    [0, [0, 0, 0, 0]],
  ])('Nodes evict at %d a second', (rate, perPass) => {
    expect(admitted(new EvictionPace(5000), rate)).toEqual(perPass);
  });

  it.each([
    [0.1, [0, 1, 0, 1]],
    [0, [1, 0, 1, 0]],
  ])('a new manager takes up the rate %d from an eviction 5 s ago', (earlierRate, perPass) => {
    const pace = new EvictionPace(5000);
    pace.resume('', earlierRate, -5000);
    expect(admitted(pace, 0.1)).toEqual(perPass);
  });
});
