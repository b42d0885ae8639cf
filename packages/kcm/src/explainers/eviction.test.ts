import type { Node, Pod, PodDisruptionBudget } from '@outtree/controller-framework/kinds';
import { expect, it } from 'vitest';
import { evictionFindings, refusingBudgets } from './eviction.js';

const pod = (ready = 'True', phase = 'Running', metadata = {}) =>
  ({
    metadata: { namespace: 'a', name: 'web', labels: { app: 'web' }, ...metadata },
    status: { phase, conditions: [{ type: 'Ready', status: ready }] },
  }) as unknown as Pod;
const budget = (status = {}, spec = {}) =>
  ({
    metadata: { namespace: 'a', name: 'b', generation: 2 },
    spec: { selector: { matchLabels: { app: 'web' } }, ...spec },
    status: {
      observedGeneration: 2,
      disruptionsAllowed: 0,
      currentHealthy: 1,
      desiredHealthy: 1,
      ...status,
    },
  }) as unknown as PodDisruptionBudget;
const roomy = budget({ disruptionsAllowed: 1 });

it.each([
  ['no room', pod(), [budget()], 1],
  ['room', pod(), [roomy], 0],
  ['a stale status', pod(), [budget({ disruptionsAllowed: 1, observedGeneration: 1 })], 1],
  ['two budgets with room', pod(), [roomy, roomy], 2],
  ['no selector', pod(), [budget({}, { selector: undefined })], 0],
  ['an empty selector', pod(), [budget({}, { selector: {} })], 1],
  ['another namespace', pod('True', 'Running', { namespace: 'other' }), [budget()], 0],
  ['a pending pod', pod('False', 'Pending'), [budget({ currentHealthy: 0 })], 0],
  ['a deleted pod', pod('True', 'Running', { deletionTimestamp: 'now' }), [budget()], 0],
  ['an unready pod, and enough others', pod('False'), [budget()], 0],
  ['an unready pod, and too few others', pod('False'), [budget({ currentHealthy: 0 })], 1],
  [
    'AlwaysAllow',
    pod('False'),
    [budget({ currentHealthy: 0 }, { unhealthyPodEvictionPolicy: 'AlwaysAllow' })],
    0,
  ],
])('judges an eviction with %s', (_case, evicted, budgets, refusals) => {
  expect(refusingBudgets(evicted, budgets)).toHaveLength(refusals);
});

it('waits only on a cordoned Node, and since its taint', () => {
  const node = (spec: object) => ({ metadata: { name: 'n' }, spec }) as Node;
  expect(evictionFindings(node({}), [pod()], [budget()])).toEqual([
    'The eviction of a/web from n would be refused by the budget b',
  ]);
  const taints = [{ key: 'node.kubernetes.io/unschedulable', timeAdded: '1970-01-01T00:00:05Z' }];
  expect(
    evictionFindings(node({ unschedulable: true, taints }), [pod()], [roomy, roomy]),
  ).toMatchObject([{ reason: 'EvictionRefused', since: 5000, isFinal: true }]);
});
