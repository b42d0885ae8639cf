import { expect, it } from 'vitest';
import { withScalingOfOthers } from './other-manager.js';

const [EARLY, LATE] = ['2026-01-01T00:00:00Z', '2026-01-01T00:00:15Z'];
const earlier = { at: 1, count: 1 };

it.each([
  ['a first scaling', undefined, LATE, undefined, 5, [3]],
  ['a later one, downwards', EARLY, LATE, EARLY, 1, [-1]],
  ['our own', EARLY, LATE, LATE, 5, []],
  ['a status with the same time', LATE, LATE, undefined, 5, []],
  ['one that never scaled', undefined, undefined, EARLY, 5, []],
  ['a restore of etcd', LATE, EARLY, LATE, 5, []],
])('counts %s', (_, before, after, scaledAt, desiredReplicas, counts) => {
  const statuses = [
    { lastScaleTime: before, desiredReplicas: 2 },
    { lastScaleTime: after, currentReplicas: 2, desiredReplicas },
  ] as const;
  const history = { recommendations: [earlier], changes: [earlier], scaledAt };
  expect(withScalingOfOthers(history, statuses, { now: 9, defaultDownWindowMs: 0 })).toEqual({
    ...history,
    changes: [earlier, ...counts.map((count) => ({ at: 9, count }))],
  });
});
