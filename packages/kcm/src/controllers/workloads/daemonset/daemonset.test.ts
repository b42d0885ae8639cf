import { describe, expect, it } from 'vitest';
import { namesOf, NOW, type PodTraits, samplePod } from '../../../../test/workloads/samples.js';
import { FailureBackoff } from '../failure-backoff.js';
import { daemonSetStatus, surveyFleet } from './fleet.js';
import { fitOf } from './placement.js';
import { planPods, removalReasons } from './plan.js';
import { draftPod, isUpdated, targetNodeOf, tolerationsOf } from './template.js';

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
  oldFailed: { phase: 'Failed', revision: 'old' },
  gone: { phase: 'Failed', deleting: true },
  fresh: { age: 1 },
  oldFresh: { revision: 'old', age: 2 },
  unbound: { age: 999, ready: false },
};

const EFFECTS: Record<string, string> = { '!': 'NoSchedule', '#': 'NoExecute' };
const pinnedTo = (...values: string[]) => ({
  nodeAffinity: {
    requiredDuringSchedulingIgnoredDuringExecution: {
      nodeSelectorTerms: [{ matchFields: [{ key: 'metadata.name', operator: 'In', values }] }],
    },
  },
});

/** Each word is a node with its pods. `!` marks NoSchedule, `#` NoExecute, and `?` a deleted node. */
function fleetOf(updateStrategy: object | undefined, layout: string) {
  const words = layout.split(' ');
  const nodes = words.flatMap((word, n) =>
    word.startsWith('?') ? [] : node(`${n}`, [{ key: 'a', effect: EFFECTS[word.charAt(0)] }]),
  );
  const pods = words.flatMap((word, n) =>
    (word.match(/\w+/g) ?? []).map((state) => ({
      ...samplePod(`${state}@${n}`, TRAITS[state]),
      spec: state === 'unbound' ? { affinity: pinnedTo(`${n}`) } : { nodeName: `${n}` },
    })),
  );
  const wanted = { ...set(), spec: { updateStrategy, minReadySeconds: 5, template: {} } };
  return surveyFleet(wanted, { nodes, pods, hash: 'new', now: NOW });
}

function actions(
  rollingUpdate: object | undefined,
  layout: string,
  backingOff = false,
  type?: string,
) {
  const fleet = fleetOf(rollingUpdate && { type, rollingUpdate }, layout);
  const { create, replace, remove } = planPods(fleet, () => backingOff);
  return [...create.map((name) => `+${name}`), ...namesOf([...replace, ...remove])].join(' ');
}

it.each([
  ['#new,failed', ['NodeUnfit', 'NodeUnfit']],
  ['?unbound', ['NodeUnfit']],
  ['oldFailed', ['PodEnded']],
  ['!old', ['PodOutdated']],
  ['new,fresh #old', ['DuplicatePod', 'NodeUnfit']],
])('the pods that %s loses go for %j', (layout, reasons) => {
  const fleet = fleetOf({ rollingUpdate: { maxUnavailable: 1 } }, layout);
  const { replace, remove } = planPods(fleet, () => false);
  expect([...replace, ...remove].map(removalReasons(fleet))).toEqual(reasons);
});

describe('planPods', () => {
  it.each([
    ['- !- new', '+0', '+0'],
    ['going', '', '+0'],
    ['gone', '+0', '+0'],
    ['#new,going #- old', 'new@0', 'new@0'],
    ['?new,unbound old', 'unbound@0', 'unbound@0'],
    ['?unbound ?failed', 'unbound@0', 'unbound@0'],
    ['!down !old new', 'down@0', 'down@0 old@1'],
    ['!going', '', ''],
    ['- #new old', '+0 new@1', '+0 new@1'],
    ['failed #new old', 'failed@0 new@1', 'failed@0 new@1'],
    ['unbound,new', 'unbound@0', 'unbound@0'],
    ['failed,old', 'failed@0', 'failed@0'],
    ['failed,old,starting', 'failed@0 starting@0', 'failed@0'],
    ['old,oldFresh', 'oldFresh@0', 'oldFresh@0'],
    ['old,fresh', 'fresh@0', ''],
    ['oldFresh,fresh', 'fresh@0', ''],
    ['going,old new', 'old@0', '+0'],
    ['going old', '', '+0'],
    ['new new', '', ''],
    ['fresh old', '', '+1'],
    ['!old old', 'old@0', '+1 old@0'],
    ['!old !old !old new starting', '', 'old@0 old@1'],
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

  it.each([
    [{ maxUnavailable: 2 }, 'old old old', 'old@0 old@1'],
    [{ maxUnavailable: 2 }, 'down old old', 'down@0 old@1'],
    [{ maxSurge: 1 }, 'down old', '+0 +1'],
    [{ maxUnavailable: '34%' }, 'old old old', 'old@0 old@1'],
    [{ maxUnavailable: '33%' }, 'old old old', 'old@0'],
    [{ maxUnavailable: 0 }, 'old old old', 'old@0'],
    [{ maxUnavailable: 1 }, 'starting starting old old', ''],
    [{ maxSurge: '34%' }, 'old old old', '+0 +1'],
    [{ maxSurge: 2 }, 'old,starting old old', '+1'],
    [{ maxSurge: 1 }, 'old,starting old,starting old old', ''],
    [undefined, 'old old', 'old@0'],
  ])('under %j, for %s: "%s"', (limits, layout, expected) => {
    expect(actions(limits, layout)).toBe(expected);
  });

  it.each([
    [{ maxUnavailable: 1 }, 'failed,old old', ''],
    [{ maxUnavailable: 2 }, 'failed,old old', 'old@1'],
    [{ maxUnavailable: 1 }, 'failed,new old', ''],
    [{ maxUnavailable: 1 }, 'oldFailed,old old', ''],
    [{ maxSurge: 1 }, 'failed,new old', ''],
    [{ maxSurge: 1 }, 'oldFailed,new old', '+1'],
    [{ maxSurge: 1 }, 'oldFailed,old old', ''],
  ])('under %j, with a failed pod backing off in %s: "%s"', (limits, layout, expected) => {
    expect(actions(limits, layout, true)).toBe(expected);
  });

  it('under OnDelete fills nodes, and neither surges nor replaces', () => {
    expect(actions({ maxSurge: 1 }, 'old down going', false, 'OnDelete')).toBe('');
    expect(actions({}, 'old -', false, 'OnDelete')).toBe('+1');
  });

  it('starts no pod beside a failed one that is backing off', () => {
    expect(actions({ maxSurge: 1 }, 'failed', true)).toBe('');
  });
});

it('counts each node once in the status, by its senior pod', () => {
  expect(daemonSetStatus(fleetOf({}, 'old,new new fresh starting - !new #new ?new'))).toEqual({
    desiredNumberScheduled: 5,
    currentNumberScheduled: 4,
    numberMisscheduled: 2,
    numberReady: 3,
    updatedNumberScheduled: 3,
    numberAvailable: 2,
    numberUnavailable: 3,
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
    [{ tolerations: [{ key: 'b', operator: 'Exists' }] }, taint, 'leave'],
    [{ tolerations: [{ key: 'b' }, { operator: 'Exists' }] }, taint, 'run'],
    [
      { tolerations: [{ key: 'a', effect: 'NoExecute' }] },
      { key: 'a', effect: 'NoExecute' },
      'run',
    ],
    [{ nodeName: 'other' }, network, 'leave'],
    [{ nodeName: 'n' }, network, 'stay'],
    [{ nodeSelector: { a: 'b' } }, network, 'leave'],
    [{ affinity: pinnedTo('n') }, network, 'stay'],
    [{ affinity: pinnedTo('other') }, network, 'leave'],
  ])('of %j under %j is %s', (spec, nodeTaint, fit) => {
    expect(fitOf(set({}, spec))(node('n', [nodeTaint]))).toBe(fit);
  });

  const having = (key: string) => ({ matchExpressions: [{ key, operator: 'Exists' }] });
  it.each([
    [[having('b'), having('a')], 'run'],
    [[having('b')], 'leave'],
    [[{}], 'leave'],
  ])('of the terms %j on a node with the label a is %s', (nodeSelectorTerms, fit) => {
    const affinity = {
      nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } },
    };
    expect(fitOf(set({}, { affinity }))({ metadata: { labels: { a: '' } }, spec: {} })).toBe(fit);
  });
});

describe('a new pod', () => {
  const tolerating = (name: string, effect: string) => ({
    key: `node.kubernetes.io/${name}`,
    operator: 'Exists',
    effect,
  });
  const standard = [
    ...['not-ready', 'unreachable'].map((name) => tolerating(name, 'NoExecute')),
    ...['disk-pressure', 'memory-pressure', 'pid-pressure', 'unschedulable'].map((name) =>
      tolerating(name, 'NoSchedule'),
    ),
  ];

  it('is pinned to its node, and labelled with its revision', () => {
    const pod = draftPod(
      set({}, { affinity: { podAffinity: {}, ...pinnedTo('x', 'y') } }),
      'abc',
      'n',
    );
    expect(pod.metadata.labels).toEqual({
      'controller-revision-hash': 'abc',
      'pod-template-generation': '4',
    });
    expect(pod.spec).toEqual({
      affinity: { podAffinity: {}, ...pinnedTo('n') },
      tolerations: standard,
    });
    expect(targetNodeOf(pod)).toBe('n');
  });

  it.each([undefined, {}, { nodeAffinity: {} }, pinnedTo('x', 'y')])(
    'is meant for no node with %j',
    (affinity) => {
      expect(targetNodeOf({ spec: { affinity } })).toBeUndefined();
    },
  );

  it('loses the time limit of a standard toleration, and keeps others', () => {
    const own = [tolerating('not-ready', 'NoSchedule'), tolerating('other', 'NoExecute')];
    const tolerations = [...own, { ...standard[0], tolerationSeconds: 5 }];
    expect(tolerationsOf(set({}, { tolerations }))).toEqual([...own, ...standard]);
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

it.each([
  ['+04', '4'],
  ['9007199254740993', '9007199254740993'],
  ['four', undefined],
])('the template generation %s labels a pod with %s', (text, label) => {
  const metadata = { annotations: { 'deprecated.daemonset.template.generation': text } };
  const pod = draftPod({ ...set(), metadata }, 'old', 'n');
  expect(pod.metadata.labels['pod-template-generation']).toBe(label);
  expect(isUpdated({ ...set(), metadata }, 'new', pod)).toBe(label !== undefined);
});
