import { describe, expect, it } from 'vitest';
import { namesOf, NOW, type PodTraits, samplePod } from '../../../../test/workloads/samples.js';
import { FailureBackoff } from '../failure-backoff.js';
import { surveyFleet } from './fleet.js';
import { fitOf } from './placement.js';
import { planPods } from './plan.js';
import { isUpdated } from './template.js';

const set = (rollingUpdate = {}, spec = {}) => ({
  metadata: { annotations: { 'deprecated.daemonset.template.generation': '4' } },
  spec: { updateStrategy: { rollingUpdate }, template: { spec } },
});
const node = (name: string, taints: object[] = []) => ({ metadata: { name }, spec: { taints } });
const TRAITS: Record<string, PodTraits> = {
  new: {},
  starting: { ready: false },
  old: { revision: 'old', age: 200 },
  down: { revision: 'old', age: 200, ready: false },
  going: { deleting: true },
  failed: { phase: 'Failed' },
};

/** Each word is a node with its pods; `!` marks a NoSchedule taint. */
function actions(rollingUpdate: object, layout: string, backingOff = false) {
  const words = layout.split(' ');
  const nodes = words.map((word, n) =>
    node(`${n}`, word.startsWith('!') ? [{ key: 'a', effect: 'NoSchedule' }] : []),
  );
  const pods = words.flatMap((word, n) =>
    (word.match(/\w+/g) ?? []).map((state) =>
      samplePod(`${state}@${n}`, { ...TRAITS[state], node: `${n}` }),
    ),
  );
  const fleet = surveyFleet(set(rollingUpdate), { nodes, pods, hash: 'new', now: NOW });
  const { create, replace, remove } = planPods(fleet, () => backingOff);
  return [...create.map((name) => `+${name}`), ...namesOf([...replace, ...remove])].join(' ');
}

describe('planPods', () => {
  it.each([
    ['- !- new', '+0', '+0'],
    ['going', '', '+0'],
    ['failed', 'failed@0', 'failed@0'],
    ['old old', 'old@0', '+0'],
    ['old down', 'down@1', '+1 +0'],
    ['starting old', '', '+1'],
    ['old,starting old', 'starting@0', ''],
    ['old,new old', 'new@0', 'old@0'],
    ['down,starting', 'starting@0', 'down@0'],
    ['!old starting', '', ''],
    ['!old new', 'old@0', 'old@0'],
    ['!down starting', 'down@0', 'down@0'],
  ])('for %s: "%s" in place, and "%s" with surge', (layout, inPlace, surging) => {
    expect(actions({ maxUnavailable: 1 }, layout)).toBe(inPlace);
    expect(actions({ maxUnavailable: 0, maxSurge: '1%' }, layout)).toBe(surging);
  });

  it('starts no pod beside a failed one that is backing off', () => {
    expect(actions({ maxSurge: 1 }, 'failed', true)).toBe('');
  });
});

describe('fitOf', () => {
  const network = { key: 'node.kubernetes.io/network-unavailable', effect: 'NoSchedule' };
  const taint = { key: 'a', value: 'b', effect: 'NoExecute' };

  it.each([
    [{}, network, 'stay'],
    [{ hostNetwork: true }, network, 'run'],
    [{}, { key: 'node.kubernetes.io/unreachable', effect: 'NoExecute' }, 'run'],
    [{}, { key: 'a', effect: 'PreferNoSchedule' }, 'run'],
    [{ tolerations: [{ key: 'a', value: 'b' }] }, taint, 'run'],
    [{ tolerations: [{ key: 'a' }] }, taint, 'leave'],
    [{ tolerations: [{ operator: 'Exists', effect: 'NoSchedule' }] }, taint, 'leave'],
    [{ nodeName: 'other' }, network, 'leave'],
  ])('of %j under %j is %s', (spec, nodeTaint, fit) => {
    expect(fitOf(set({}, spec))(node('n', [nodeTaint]))).toBe(fit);
  });
});

it('takes a pod of the present template generation for updated, whatever its hash', () => {
  const of = (generation: string) => ({
    metadata: { labels: { 'pod-template-generation': generation } },
  });
  expect(['4', '3'].map((generation) => isUpdated(set(), 'new', of(generation)))).toEqual([
    true,
    false,
  ]);
});

it('doubles the wait for each failure in one place, and forgets an old streak', () => {
  const backoff = new FailureBackoff({ initialMs: 1000, maxMs: 3000 });
  const waits = [0, 1000, 3000, 9001].map((now) => {
    backoff.record('a', now);
    return backoff.dueAt('a') - now;
  });
  expect(waits).toEqual([1000, 2000, 3000, 1000]);
  expect(backoff.dueAt('b')).toBe(-Infinity);
});
