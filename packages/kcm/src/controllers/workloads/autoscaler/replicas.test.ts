import { describe, expect, it } from 'vitest';
import { ago, NOW, podWith, sample, samplePod } from '../../../../test/samples.js';
import { PodClaims } from './pod-claims.js';
import {
  replicasForAll,
  replicasForPods,
  replicasForShare,
  replicasForTotal,
  requestIn,
} from './replicas.js';

const tolerance = { up: 0.1, down: 0.1 };
const warmUp = { now: NOW, periodMs: 300_000, readinessDelayMs: 30_000 };
const TRAITS: Record<string, object> = {
  pending: { phase: 'Pending' },
  failed: { phase: 'Failed' },
  done: { phase: 'Succeeded' },
  going: { deleting: true },
};

/** A number is what a pod uses. The other words have no sample. */
function measure(usages: (number | string)[], goal: object, replicas = usages.length) {
  const pods = usages.map((usage, id) => samplePod(`${id}`, TRAITS[usage]));
  const samples = new Map(
    usages.flatMap((value, id) => (typeof value === 'number' ? [[`${id}`, { value }]] : [])),
  );
  return replicasForPods({ replicas, pods, tolerance }, samples, { target: 50, ...goal });
}

describe('a target of 50% of a request of 100', () => {
  const goal = { requestOf: () => 100 };

  it.each([
    ['rises with the load', [100, 100], 4],
    ['rounds up', [56, 56], 3],
    ['falls with the load', [20, 20, 20], 2],
    ['tolerates 10% more', [55, 55], 2],
    ['tolerates 10% less', Array<number>(10).fill(45), 10],
    ['does not tolerate 12% less', Array<number>(10).fill(44), 9],
    ['takes a pod without a sample for idle on the way up', [160, 'missing'], 4],
    ['does not turn round for it', [60, 'missing', 'missing', 'missing'], 4],
    ['takes it for busy on the way down', [5, 5, 5, 'missing'], 3],
    ['does not turn round for that either', [40, 'missing'], 2],
    ['waits for pending pods to take load', [100, 'pending', 'pending'], 3],
    ['leaves them out on the way down', [20, 'pending', 'pending'], 1],
    ['leaves out succeeded pods', [20, 20, 'done', 'done', 'done'], 1],
    ['leaves out failed and deleted pods', [20, 'failed', 'going'], 1],
  ])('%s', (_, usages, replicas) => {
    expect(measure(usages, goal).replicas).toBe(replicas);
  });

  it('does not shrink a larger target for pods that are busy', () => {
    expect(measure([160, 'missing'], goal, 9).replicas).toBe(9);
    expect(measure([80, 80], goal, 9).replicas).toBe(4);
  });

  it('reports only what was measured', () => {
    expect(measure([30, 61, 'missing'], { requestOf: () => 200 })).toMatchObject({
      average: 45,
      utilization: 22,
    });
  });

  it.each([
    [['pending', 'missing'], 100, 'no ready pod'],
    [[1], 0, 'request none'],
  ])('fails for %j with a request of %i', (usages, request, cause) => {
    expect(() => measure(usages, { requestOf: () => request })).toThrow(cause);
  });
});

it('an average value takes a pod without a sample to be at the target', () => {
  expect(measure([10, 10, 10, 'missing'], {})).toEqual({ replicas: 2, average: 10 });
});

it.each([
  // Seconds since the start, since Ready changed, and since the sample began.
  ['young and ready throughout the sample', 'True', 100, 60, 60, true],
  ['young and ready for part of it', 'True', 100, 59, 60, false],
  ['young and not ready', 'False', 299, 70, 60, false],
  ['old and ready for part of it', 'True', 300, 59, 60, true],
  ['old and once ready', 'False', 300, 270, 60, true],
  ['old and never ready', 'False', 300, 271, 60, false],
  ['old and ready from the start', 'True', 300, 299, 60, true],
  ['without the condition', undefined, 999, 0, 60, false],
])('the CPU of a pod that is %s', (_, status, started, changed, sampled, counts) => {
  const conditions = status && [{ type: 'Ready', status, lastTransitionTime: ago(changed) }];
  const pods = [podWith({}, { startTime: ago(started), conditions })];
  const samples = new Map([['pod', { value: 100, since: NOW - sampled * 1000 }]]);
  const replicas = () =>
    replicasForPods({ replicas: 1, pods, tolerance }, samples, { target: 50, warmUp }).replicas;
  if (counts) expect(replicas()).toBe(2);
  else expect(replicas).toThrow('no ready pod');
});

it.each([
  // Replicas and the value; then the replicas for a total of 100, and for 100 each.
  [4, 105, 4, 2],
  [4, 160, 4, 2],
  [4, 250, 5, 3],
  [4, 310, 7, 3],
  [0, 410, 5, 5],
])(
  'at %i replicas, of which three exist and two are ready, a value of %i',
  (replicas, value, forTotal, forShare) => {
    const pods = [samplePod('a'), samplePod('b'), samplePod('c', { ready: false })];
    const situation = { replicas, existing: 3, pods, tolerance };
    expect(replicasForTotal(situation, value, 100)).toBe(forTotal);
    expect(replicasForShare(situation, value, 100)).toBe(forShare);
  },
);

it.each([
  // The pods and their whole load; then the replicas by each pod's share, and by the whole.
  [11, 1045, 10, 10],
  [13, 1040, 10, 10],
  [13, 910, 10, 10],
  [13, 650, 7, 7],
  [13, 1300, 10, 13],
  [13, 1950, 20, 20],
])(
  '10 replicas for a load of 100 each, in a surge to %i pods with %i',
  (existing, load, byPod, byWhole) => {
    const pods = Array.from({ length: existing }, (_, id) => samplePod(`${id}`));
    const situation = { replicas: 10, existing, pods, tolerance };
    const each = load / existing;
    expect(measure(Array<number>(existing).fill(each), { target: 100 }, 10).replicas).toBe(byPod);
    expect(replicasForTotal(situation, each, 100)).toBe(byPod);
    expect(replicasForShare(situation, load, 100)).toBe(byWhole);
  },
);

it.each([
  [[2, 7], 7],
  [[2, 3], 3],
  [[undefined, 5], 5],
  [[undefined, 4], undefined],
  [[undefined], undefined],
  [[], undefined],
])('metrics that propose %j take 5 replicas to %s', (proposals, replicas) => {
  expect(replicasForAll(proposals, 5)).toBe(replicas);
});

describe("a pod's request", () => {
  const box = (name: string, cpu: string, restartPolicy?: string) => ({
    name,
    restartPolicy,
    resources: { requests: { cpu } },
  });
  const spec = {
    containers: [box('a', '1'), box('b', '200m')],
    initContainers: [box('init', '9'), box('side', '30m', 'Always')],
  };
  const own = { resources: { requests: { cpu: '4' } } };

  it.each([
    ['adds containers and sidecars', {}, undefined, 1230],
    ['may be that of one container', own, 'side', 30],
    ['is its own if it has one', own, undefined, 4000],
    ['then includes overhead', { ...own, overhead: { cpu: '5m' } }, undefined, 4005],
  ])('%s', (_, more, container, millis) => {
    expect(requestIn(podWith({ ...spec, ...more }), 'cpu', container)).toBe(millis);
  });

  it('must exist', () => {
    expect(() => requestIn(podWith(spec), 'cpu', 'init')).toThrow('no container init');
    expect(() => requestIn(podWith({ containers: [{ name: 'a' }] }), 'cpu')).toThrow('container a');
  });
});

it('two autoscalers are rivals for as long as they select one pod', () => {
  const claims = new PodClaims();
  const claim = (key: string, ...names: string[]) =>
    claims.claim(
      key,
      names.map((name) => sample(name)),
    );
  expect([claim('a', 'x'), claim('a', 'x'), claim('b', 'y', 'x'), claim('a', 'x')]).toEqual([
    undefined,
    undefined,
    'a',
    'b',
  ]);
  claims.release('b');
  expect([claim('c', 'y'), claim('c', 'x')]).toEqual([undefined, 'a']);
});
