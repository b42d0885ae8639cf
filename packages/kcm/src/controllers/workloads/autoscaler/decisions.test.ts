import type { HorizontalPodAutoscaler } from '@outtree/controller-framework/kinds';
import { expect, it } from 'vitest';
import type { PodView } from '../../../views/pods.js';
import { damp, settleHistory } from './damping.js';
import { replicasForPods } from './replicas.js';

const START = '2025-01-01T00:00:00Z';
const NOW = Date.parse(START) + 60_000;

/** Each pod requests 100, and the target is 50%. */
function replicasFor(usages: (number | 'missing' | 'pending' | 'warming')[]) {
  const pods = usages.map((usage, id) => ({
    metadata: { name: `${id}` },
    status: {
      phase: usage === 'pending' ? 'Pending' : 'Running',
      startTime: START,
      conditions: [{ type: 'Ready', status: 'True', lastTransitionTime: START }],
    },
  })) as unknown as PodView[];
  const samples = new Map<string, { value: number; since: number }>();
  for (const [id, usage] of usages.entries()) {
    if (typeof usage === 'number') samples.set(`${id}`, { value: usage, since: NOW });
    if (usage === 'warming') samples.set(`${id}`, { value: 900, since: 0 });
  }
  const situation = {
    replicas: pods.length,
    existing: pods.length,
    pods,
    tolerance: { up: 0.1, down: 0.1 },
  };
  return replicasForPods(situation, samples, {
    target: 50,
    requestOf: () => 100,
    warmUp: { now: NOW, periodMs: 300_000, readinessDelayMs: 30_000 },
  }).replicas;
}

it.each<[string, Parameters<typeof replicasFor>[0], number]>([
  ['rises with the load', [100, 100], 4],
  ['tolerates a small miss', [54, 54], 2],
  ['takes a pod without a sample for idle on the way up', [80, 'missing'], 2],
  ['takes it for busy on the way down', [5, 5, 5, 'missing'], 3],
  ['waits for pending pods to take load', [100, 'pending', 'pending'], 3],
  ['ignores the CPU that a pod burns as it starts', [50, 'warming'], 2],
])('%s', (_name, usages, expected) => {
  expect(replicasFor(usages)).toBe(expected);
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
