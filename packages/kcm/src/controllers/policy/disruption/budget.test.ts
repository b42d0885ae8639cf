import { describe, expect, it } from 'vitest';
import {
  ago,
  DELETING,
  namesOf,
  NOW,
  podWith,
  sample,
  samplePod,
} from '../../../../test/samples.js';
import { assess, closed, needsScale } from './budget.js';
import { staleAt } from './stale-target.js';

const budget = (spec: object, status = {}) => sample('web', { generation: 2 }, { spec, status });
const ready = (count: number) => Array.from({ length: count }, (_, n) => samplePod(`web-${n}`));

it.each([
  [{ minAvailable: 1 }, false],
  [{ minAvailable: '50%' }, true],
  [{ maxUnavailable: 0 }, true],
  [{}, false],
])("%j needs its owners' replicas: %s", (spec, needs) => {
  expect(needsScale(budget(spec))).toBe(needs);
});

it.each([
  // The spec, ready pods and the owners' replicas; then expected pods, desired pods and evictions.
  [{ minAvailable: 2 }, 3, 0, 3, 2, 1],
  [{ minAvailable: 3 }, 3, 0, 3, 3, 0],
  [{ minAvailable: 4 }, 3, 0, 3, 4, 0],
  [{ minAvailable: '50%' }, 7, 7, 7, 4, 3],
  [{ minAvailable: '1%' }, 7, 7, 7, 1, 6],
  [{ minAvailable: '100%' }, 7, 7, 7, 7, 0],
  [{ maxUnavailable: 2 }, 6, 7, 7, 5, 1],
  [{ maxUnavailable: 0 }, 7, 7, 7, 7, 0],
  [{ maxUnavailable: '1%' }, 7, 7, 7, 6, 1],
  [{ maxUnavailable: '30%' }, 10, 10, 10, 7, 3],
  [{ maxUnavailable: 9 }, 2, 2, 2, 0, 2],
  [{ maxUnavailable: 1 }, 3, 0, 0, 0, 0],
  [{}, 3, 0, 0, 0, 0],
])('%j with %i ready of %i', (spec, pods, scale, expectedPods, desiredHealthy, allowed) => {
  const [status, reason] = allowed ? ['True', 'SufficientPods'] : ['False', 'InsufficientPods'];
  const condition = { type: 'DisruptionAllowed', status, reason, message: '' };
  expect(assess(budget(spec), ready(pods), scale, NOW).status).toEqual({
    observedGeneration: 2,
    expectedPods,
    desiredHealthy,
    currentHealthy: pods,
    disruptionsAllowed: allowed,
    disruptedPods: {},
    conditions: [{ ...condition, observedGeneration: 2, lastTransitionTime: ago(0) }],
  });
});

describe('a pod', () => {
  it.each([
    ['is ready', {}, undefined, 1, [], Infinity],
    ['is not ready', { ready: false }, undefined, 0, [], Infinity],
    ['is being deleted', { deleting: true }, undefined, 0, [], Infinity],
    ['was evicted and is being deleted', { deleting: true }, 1, 0, [], Infinity],
    ['was evicted 119 s ago', {}, 119, 0, [], NOW + 1000],
    ['outlived its eviction by two minutes', {}, 120, 1, ['a'], Infinity],
  ])('that %s', (_, traits, evictedAgo, currentHealthy, notDeleted, recheckAt) => {
    const disruptedPods = evictedAgo && { a: ago(evictedAgo) };
    const result = assess(
      budget({ minAvailable: 0 }, { disruptedPods }),
      [samplePod('a', traits)],
      0,
      NOW,
    );
    expect(result).toMatchObject({ status: { expectedPods: 1, currentHealthy }, recheckAt });
    expect(result.status.disruptedPods).toEqual(recheckAt === Infinity ? {} : disruptedPods);
    expect(namesOf(result.notDeleted)).toEqual(notDeleted);
  });

  const target = (fields = {}) => ({
    conditions: [
      { type: 'DisruptionTarget', status: 'True', lastTransitionTime: ago(20), ...fields },
    ],
  });
  it.each([
    ['two minutes after it was set', target(), {}, NOW + 100_000],
    [
      "by the pod's age if it has no time",
      target({ lastTransitionTime: undefined }),
      {},
      NOW + 20_000,
    ],
    ['never if the kubelet set it', target({ reason: 'TerminationByKubelet' }), {}, Infinity],
    ['never once the pod is being deleted', target(), DELETING, Infinity],
    ['never if it is false', target({ status: 'False' }), {}, Infinity],
    ['never if it is absent', {}, {}, Infinity],
  ])('loses DisruptionTarget %s', (_, status, metadata, time) => {
    expect(staleAt(podWith({}, status, metadata))).toBe(time);
  });
});

it.each([
  ['allowed evictions', 2, 'SufficientPods', 'new'],
  ['allowed none', 0, 'InsufficientPods', 'new'],
  ['had no condition', 0, undefined, 'new'],
  ['had failed, yet allowed some', 1, 'SyncFailed', 'new'],
  ['was already closed', 0, 'SyncFailed', 'old'],
])('closes a budget that %s', (_, disruptionsAllowed, reason, message) => {
  const condition = { type: 'DisruptionAllowed', status: 'False', observedGeneration: 1 };
  const conditions = reason && [{ ...condition, reason, message: 'old' }];
  const before = { observedGeneration: 1, expectedPods: 3, disruptionsAllowed, conditions };
  expect(closed(budget({}, before), 'new', NOW)).toMatchObject({
    observedGeneration: 1,
    expectedPods: 3,
    disruptionsAllowed: 0,
    conditions: [{ ...condition, reason: 'SyncFailed', message }],
  });
});
