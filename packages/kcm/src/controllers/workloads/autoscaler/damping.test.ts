import type { HorizontalPodAutoscaler } from '@outtree/controller-framework/kinds';
import { expect, it } from 'vitest';
import { damp, firstHistory, remember, settleHistory } from './damping.js';

const MOMENT = { current: 10, now: 1_000_000, defaultDownWindowMs: 300_000 };
const pods = (value: number) => ({ type: 'Pods', value, periodSeconds: 60 });
const percent = (value: number) => ({ type: 'Percent', value, periodSeconds: 60 });
const both = (rules: object) => ({ scaleUp: rules, scaleDown: rules });
const dated = (secondsAgo: number, count: number) => ({
  at: MOMENT.now - secondsAgo * 1000,
  count,
});

it.each([
  ['is taken within the bounds', 2, 15, 10, 15, 15, undefined],
  ['is taken at the minimum', 2, 15, 10, 2, 2, undefined],
  ['stops at the maximum', 2, 15, 10, 16, 15, 'TooManyReplicas'],
  ['stops at a maximum that is also double', 2, 20, 10, 21, 20, 'TooManyReplicas'],
  ['stops at the minimum', 2, 15, 10, 1, 2, 'TooFewReplicas'],
  ['may always reach four', 1, 15, 1, 9, 4, 'ScaleUpLimit'],
])(
  'without a behavior, a proposal %s',
  (_, minReplicas, maxReplicas, current, proposed, replicas, limit) => {
    const history = { recommendations: [], changes: [] };
    expect(damp({ minReplicas, maxReplicas }, proposed, history, { ...MOMENT, current })).toEqual({
      replicas,
      limit,
      stability: 'ReadyForNewScale',
    });
  },
);

it.each([
  ['pods', { policies: [pods(3)] }, [], 7, 13],
  ['a percentage, rounded away from 10', { policies: [percent(15)] }, [], 8, 12],
  ['the larger of two', { policies: [pods(1), percent(50)] }, [], 5, 15],
  ['the smaller of two', { policies: [pods(1), percent(50)], selectPolicy: 'Min' }, [], 9, 11],
  ['nothing if disabled', { policies: [pods(3)], selectPolicy: 'Disabled' }, [], 10, 10],
  [
    'pods, counted from the start of the period',
    { policies: [pods(3)] },
    [dated(59, 2), dated(60, 1)],
    5,
    11,
  ],
  ['no step back if the period is overspent', { policies: [pods(1)] }, [dated(1, 2)], 7, 10],
])('policies allow %s', (_, rules, changes, lowest, highest) => {
  const to = (proposed: number) =>
    damp(
      { maxReplicas: 99, behavior: both(rules) },
      proposed,
      { recommendations: [], changes },
      MOMENT,
    );
  expect(to(1)).toMatchObject({ replicas: lowest, limit: 'ScaleDownLimit' });
  expect(to(99)).toMatchObject({ replicas: highest, limit: 'ScaleUpLimit' });
});

it.each([
  [
    'rises to the lowest in the window',
    20,
    [dated(59, 12), dated(61, 11)],
    12,
    'ScaleUpStabilized',
  ],
  ['falls to the highest in it', 2, [dated(59, 8), dated(61, 9)], 8, 'ScaleDownStabilized'],
  ['does not fall for a proposal to rise', 20, [dated(9, 5)], 10, 'ScaleUpStabilized'],
  ['does not rise for a proposal to fall', 2, [dated(9, 15)], 10, 'ScaleDownStabilized'],
])(
  'with windows of a minute, a count of 10 %s',
  (_, proposed, recommendations, replicas, stability) => {
    const behavior = both({ stabilizationWindowSeconds: 60, policies: [pods(99)] });
    expect(
      damp({ maxReplicas: 99, behavior }, proposed, { recommendations, changes: [] }, MOMENT),
    ).toEqual({ replicas, stability });
  },
);

it.each([
  [10, 'TooFewReplicas', 0],
  [10, 'DesiredWithinRange', 10],
  [10, undefined, 10],
  [9, 'TooFewReplicas', 10],
])('a new leader with a minimum of %i and %s remembers %i', (minReplicas, reason, count) => {
  const status = { conditions: reason && [{ type: 'ScalingLimited', reason }] };
  expect(firstHistory({ spec: { minReplicas }, status }, MOMENT)).toEqual({
    recommendations: [dated(0, count)],
    changes: [],
  });
});

it('remembers for an hour', () => {
  expect(remember([dated(3600, 1), dated(3599, 2)], 3, MOMENT)).toEqual([
    dated(3599, 2),
    dated(0, 3),
  ]);
});

it('doubles at most, and falls only to the highest recent recommendation', () => {
  const spec = { maxReplicas: 100 } as HorizontalPodAutoscaler['spec'];
  const history = {
    recommendations: [
      { at: 0, count: 9 },
      { at: 500, count: 4 },
    ],
    changes: [],
  };
  const moment = { current: 5, now: 1000, defaultDownWindowMs: 600 };
  expect(damp(spec, 50, history, moment)).toMatchObject({ replicas: 10, limit: 'ScaleUpLimit' });
  expect(damp(spec, 1, history, moment)).toEqual({ replicas: 4, stability: 'ScaleDownStabilized' });
});

it('counts earlier changes against a policy until its period is over', () => {
  const scaleDown = {
    stabilizationWindowSeconds: 0,
    policies: [{ type: 'Percent', value: 50, periodSeconds: 60 }],
  };
  const spec = {
    maxReplicas: 100,
    behavior: { scaleDown },
  } as unknown as HorizontalPodAutoscaler['spec'];
  const history = { recommendations: [], changes: [{ at: 0, count: -4 }] };
  const at = (now: number) =>
    damp(spec, 1, history, { current: 6, now, defaultDownWindowMs: 0 }).replicas;
  expect([at(30_000), at(61_000)]).toEqual([5, 3]);
});

it('counts a change that got no reply only if the replicas have changed', () => {
  const history = { recommendations: [], changes: [], unconfirmed: { at: 0, count: 1, from: 2 } };
  const settled = (current: number) =>
    settleHistory(history, { current, now: 1, defaultDownWindowMs: 0 });
  expect(settled(2)).toEqual({ recommendations: [], changes: [] });
  expect(settled(3).changes).toMatchObject([{ at: 0, count: 1 }]);
});
