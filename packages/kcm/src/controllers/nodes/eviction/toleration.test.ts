import { expect, it } from 'vitest';
import { podWith, sample } from '../../../../test/samples.js';
import type { NodeView } from '../../../views/nodes.js';
import type { PodView } from '../../../views/pods.js';
import { countDown, datedEnd, evictingTaints } from './toleration.js';

const moment = (ms: number) => ({ monotonic: ms, wall: ms });
const tolerating = (tolerations?: object[]) =>
  podWith({ tolerations }, {}, { creationTimestamp: '1970-01-01T00:00:00Z' }) as unknown as PodView;
const tainted = (taints?: object[], conditions?: object[]) =>
  sample('node', {}, { spec: { taints }, status: { conditions } }) as unknown as NodeView;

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
  [undefined, 0],
  [[{ operator: 'Unheard', tolerationSeconds: 3 }], Infinity],
  [[{ operator: 'Exists', tolerationSeconds: -1 }], 0],
  [[{ operator: 'Exists', tolerationSeconds: 2n ** 63n - 1n }], Infinity],
])('lets a pod stay under two taints for the shortest toleration (%#)', (tolerations, ms) => {
  const taints = ['a', 'b'].map((key) => ({ key, effect: 'NoExecute' }));
  const pod = tolerating(tolerations);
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
  const pod = tolerating(tolerations);
  const taints = (keys: string) => keys.split(' ').map((key) => ({ key, effect: 'NoExecute' }));
  const earlier = countDown(pod, taints(first), undefined, moment(0));
  expect(countDown(pod, taints(then), earlier, moment(1_000_000)).endsAt).toBe(seconds * 1000);
});

const failure = {
  key: 'node.kubernetes.io/unreachable',
  effect: 'NoExecute',
  timeAdded: '1970-01-01T00:00:10Z',
};
const later = {
  ...failure,
  key: 'node.kubernetes.io/not-ready',
  timeAdded: '1970-01-01T00:00:20Z',
};
const UNKNOWN = [{ type: 'Ready', status: 'Unknown' }];

it.each([
  ['taints of both effects', tainted([{ ...later, effect: 'NoSchedule' }, failure]), [failure]],
  ['no taints', tainted(), []],
  ['been deleted', undefined, []],
])('the evicting taints of a Node that has %s', (_, node, taints) => {
  expect(evictingTaints(node)).toEqual(taints);
});

it.each([
  ['both failure taints', [later, failure], UNKNOWN, 15_000],
  ["someone else's taint", [{ ...failure, key: 'repair' }], UNKNOWN, Infinity],
  ['no Ready condition', [failure], [], Infinity],
  ['an undated Ready condition', [failure], [{ type: 'Ready', status: 'False' }], Infinity],
])('dates the end of 5 s on a Node with %s', (_, taints, conditions, end) => {
  const pod = tolerating([{ operator: 'Exists', tolerationSeconds: 5 }]);
  expect(datedEnd(pod, tainted(taints, conditions))).toBe(end);
});
