import { expect, it } from 'vitest';
import type { NodeView } from '../../views/nodes.js';
import type { PodView } from '../../views/pods.js';
import { wantedTaints } from './lifecycle/marks.js';
import { EvictionPace, surveyZones } from './lifecycle/zones.js';
import { ttlFor } from './node-ttl.js';
import { surplusPods } from './pod-garbage.js';
import { countDown } from './eviction/toleration.js';

const moment = (ms: number) => ({ monotonic: ms, wall: ms });
const node = (ready: string, labels = {}, spec = {}) =>
  ({
    metadata: { labels },
    spec,
    status: { conditions: [{ type: 'Ready', status: ready }] },
  }) as unknown as NodeView;
const policy = { rate: 0.1, reducedRate: 0.01, unhealthyFraction: 0.55, largeZoneSize: 50 };

it.each([
  [10, 5, 0.1],
  [3, 2, 0.1],
  [5, 3, 0],
  [50, 30, 0],
  [51, 30, 0.01],
  [5, 5, 0.1],
])('gives a zone of %i Nodes with %i down the rate %d', (size, down, rate) => {
  const nodes = Array.from({ length: size }, (_, number) =>
    node(number < down ? 'Unknown' : 'True'),
  );
  expect(surveyZones(nodes, policy).zones.get('')?.rate).toBe(rate);
});

it('finds every zone dark even while an excluded Node is ready', () => {
  const west = node('False', { 'topology.kubernetes.io/zone': 'west' });
  expect(
    surveyZones([west, node('True', { 'node.kubernetes.io/exclude-disruption': '' })], policy)
      .allDark,
  ).toBe(true);
  expect(surveyZones([west, node('True')], policy).allDark).toBe(false);
});

it.each([
  [0.1, [1, 0, 1, 0]],
  [1, [5, 5, 5, 5]],
  [0, [0, 0, 0, 0]],
])('lets Nodes evict at %d a second', (rate, perPass) => {
  const pace = new EvictionPace(5000);
  expect(
    [0, 5000, 10_000, 15_000].map(
      (now) => Array.from({ length: 9 }).filter(() => pace.admit('', rate, now)).length,
    ),
  ).toEqual(perPass);
});

it("swaps one eviction taint for the other, and keeps others' taints", () => {
  const taints = [
    { key: 'mine', effect: 'NoExecute' },
    { key: 'node.kubernetes.io/not-ready', effect: 'NoExecute' },
  ];
  expect(
    wantedTaints(node('Unknown', {}, { taints }), true, 0).map(
      ({ key, effect }) => `${key} ${effect}`,
    ),
  ).toEqual([
    'mine NoExecute',
    'node.kubernetes.io/unreachable NoSchedule',
    'node.kubernetes.io/unreachable NoExecute',
  ]);
});

it.each([
  [[{ operator: 'Exists' }], Infinity],
  [
    [
      { key: 'a', tolerationSeconds: 9 },
      { key: 'b', tolerationSeconds: 3 },
    ],
    3000,
  ],
  [[{ key: 'a' }], 0],
  [[{ operator: 'Exists', tolerationSeconds: -1 }], 0],
  [[{ operator: 'Exists', tolerationSeconds: 2n ** 63n - 1n }], Infinity],
])('lets a pod stay under two taints for the shortest toleration (%#)', (tolerations, ms) => {
  const taints = ['a', 'b'].map((key) => ({ key, effect: 'NoExecute' }));
  const pod = { metadata: {}, spec: { tolerations }, status: {} } as unknown as PodView;
  expect(countDown(pod, taints, undefined, moment(0)).endsAt).toBe(ms);
});

it.each([
  ['repair', 'repair reboot', 1300],
  ['repair reboot', 'repair', 3600],
  ['node.kubernetes.io/not-ready', 'node.kubernetes.io/unreachable', 300],
])('ends a stay under %s, which 1000 s later is under %s, at %i s', (first, then, seconds) => {
  const tolerations = [
    { key: 'repair', tolerationSeconds: 3600 },
    { operator: 'Exists', tolerationSeconds: 300 },
  ];
  const pod = { metadata: {}, spec: { tolerations }, status: {} } as unknown as PodView;
  const taints = (keys: string) => keys.split(' ').map((key) => ({ key, effect: 'NoExecute' }));
  const earlier = countDown(pod, taints(first), undefined, moment(0));
  expect(countDown(pod, taints(then), earlier, moment(1_000_000)).endsAt).toBe(seconds * 1000);
});

it('collects evicted pods before older ones', () => {
  const pods = ['1', '2', '3'].map(
    (name) =>
      ({
        metadata: { name, creationTimestamp: name },
        status: { phase: 'Failed', reason: name === '3' ? 'Evicted' : '' },
      }) as PodView,
  );
  expect(surplusPods(pods, 1).map(({ metadata }) => metadata.name)).toEqual(['3', '1']);
  expect(surplusPods(pods, 0)).toEqual([]);
});

it('steps the TTL up and down at different sizes', () => {
  expect([
    ttlFor(100, '0'),
    ttlFor(101, '0'),
    ttlFor(90, '15'),
    ttlFor(89, '15'),
    ttlFor(5000, undefined),
  ]).toEqual(['0', '15', '15', '0', '300']);
});
