import { describe, expect, it } from 'vitest';
import { namesOf, NOW, sample, samplePod } from '../../../../test/samples.js';
import { set, snapshot } from '../../../../test/workloads/stateful-sets.js';
import { revisionData } from '../revisions.js';
import { beyondHistory, findUpdateRevision } from './history.js';
import { draftPod, hasIdentity, isMember, unmountedVolume } from './identity.js';
import { blockedSince, statefulSetStatus } from './status.js';
import { withDefaults } from './template-defaults.js';

it('counts only its own numbered names as members', () => {
  const names = [
    'web-0',
    'web-12',
    'web-',
    'web-01',
    'web-1e3',
    'web-1.5',
    'web-a-1',
    'web--1',
    'web-4294967296',
  ];
  expect(names.filter((name) => isMember(set(), samplePod(name)))).toEqual(['web-0', 'web-12']);
});

it('gives an unready pod of the current revision time to start before it warns', () => {
  const blocker = (revision: string) => samplePod('web-0', { revision, ready: false, age: 0 });
  const times = ['old', 'abandoned', 'new'].map((revision) =>
    blockedSince(snapshot({}, '-'), blocker(revision)),
  );
  expect(times).toEqual([NOW + 300_000, -Infinity, Infinity]);
});

it.each([{ ready: true }, { deleting: true }, { phase: 'Failed' }])(
  'does not warn of an old pod with %j',
  (traits) => {
    const blocker = samplePod('web-0', { revision: 'old', ready: false, ...traits });
    expect(blockedSince(snapshot({}, '-'), blocker)).toBe(Infinity);
  },
);

it('gives a pod its name, labels and claims', () => {
  const owner = set({ serviceName: 'peers', volumeClaimTemplates: [sample('data')] });
  const volumes = [{ name: 'data', emptyDir: {} }, { name: 'scratch' }];
  const pod = draftPod(owner, 2, { name: 'v1', template: { spec: { volumes } } });
  expect(pod.metadata.labels).toEqual({
    'statefulset.kubernetes.io/pod-name': 'web-2',
    'apps.kubernetes.io/pod-index': '2',
    'controller-revision-hash': 'v1',
  });
  expect(pod.spec).toEqual({
    hostname: 'web-2',
    subdomain: 'peers',
    volumes: [
      { name: 'data', persistentVolumeClaim: { claimName: 'data-web-2' } },
      { name: 'scratch' },
    ],
  });
  const strangers = [samplePod('web-2'), { ...samplePod('web-2'), spec: { volumes } }];
  expect([pod, ...strangers].map(hasIdentity)).toEqual([true, false, false]);
  expect([pod, ...strangers].map((each) => unmountedVolume(owner, each))).toEqual([
    undefined,
    'data',
    'data',
  ]);
});

it.each([
  // Then the pods that exist, are ready, available, current and updated, and the current revision.
  ['old young sick', {}, [3, 2, 1, 1, 2], 'old'],
  ['oldGoing lost ok', {}, [3, 2, 2, undefined, 2], 'old'],
  ['ok ok ok', {}, [3, 3, 3, 3, 3], 'new'],
  ['ok ok sick', {}, [3, 2, 2, undefined, 3], 'old'],
  ['ok ok ok', { updateStrategy: { type: 'OnDelete' } }, [3, 3, 3, undefined, 3], 'old'],
])('the status of %s under %j', (states, spec, counts, currentRevision) => {
  const [replicas, readyReplicas, availableReplicas, currentReplicas, updatedReplicas] = counts;
  expect(statefulSetStatus(snapshot({ minReadySeconds: 5, ...spec }, states))).toEqual({
    replicas,
    readyReplicas,
    availableReplicas,
    currentReplicas,
    updatedReplicas,
    currentRevision,
    updateRevision: 'new',
  });
});

describe('revisions', () => {
  it.each([
    [0, ['a', 'b']],
    [1, ['a']],
    [3, []],
    [undefined, []],
    [-1, []],
  ])('that nothing uses go, at a limit of %s: %j', (revisionHistoryLimit, names) => {
    const history = ['a', 'old', 'running', 'b', 'new'].map((name) => sample(name));
    const pods = [samplePod('web-0', { revision: 'running' })];
    expect(
      namesOf(beyondHistory(snapshot({ revisionHistoryLimit }, '-', { pods }), history)),
    ).toEqual(names);
  });

  it('match by their bytes wherever they stand, the latest first', () => {
    const [first, second, other] = ['a', 'a', 'b'].map((name) => ({
      data: { spec: { template: { $patch: 'replace', metadata: { name } } } },
    }));
    const owner = set({ template: { metadata: { name: 'a' } } });
    expect(findUpdateRevision(owner, [first, second, other], true)).toBe(second);
    expect(findUpdateRevision(owner, [], true)).toBeUndefined();
  });

  it('are written in the bytes that Go writes', () => {
    const template = { spec: { grace: 2n ** 63n - 1n }, metadata: { labels: { 9: '<', 10: '&' } } };
    expect(revisionData(template)).toBe(
      '{"spec":{"template":{"$patch":"replace","metadata":{"labels":{"10":"\\u0026","9":"\\u003c"}},"spec":{"grace":9223372036854776000}}}}',
    );
  });

  it('of an older release match only as the latest, and only with the gate on', () => {
    const holding = (metadata: object) => ({
      data: { spec: { template: { $patch: 'replace', metadata } } },
    });
    const [old, other] = [holding({ creationTimestamp: null }), holding({ name: 'other' })];
    const owner = set({ template: { metadata: {} } });
    expect(findUpdateRevision(owner, [other, old], true)).toBe(old);
    expect(findUpdateRevision(owner, [old, other], true)).toBeUndefined();
    expect(findUpdateRevision(owner, [other, old], false)).toBeUndefined();
  });

  it('that lack a default match, but not once the field has another value', () => {
    const stored = { spec: { containers: [{ name: 'main', image: 'web' }] } };
    const old = { data: { spec: { template: stored } } };
    const matchFor = (fields: object) => {
      const template = { spec: { ...withDefaults(stored).spec, ...fields } };
      return findUpdateRevision(set({ template }), [old], true);
    };
    expect(matchFor({ dnsPolicy: 'ClusterFirst' })).toBe(old);
    expect(matchFor({ dnsPolicy: 'Default' })).toBeUndefined();
    expect(matchFor({ hostNetwork: true })).toBeUndefined();
  });
});

it.each([
  ['ok ok ok', false, 'old'],
  ['ok ok ok', true, 'new'],
  ['ok ok old', true, 'old'],
  ['ok ok sick', true, 'old'],
])(
  'under OnDelete with %s, completing=%s, the current revision is %s',
  (states, completesOnDelete, name) => {
    const state = snapshot({ updateStrategy: { type: 'OnDelete' } }, states, { completesOnDelete });
    expect(statefulSetStatus(state).currentRevision).toBe(name);
  },
);

it.each([
  // The pods, the current revision, and the reason of Progressing before and after.
  ['old old old', 'old', undefined, 'RecreateInProgress'],
  ['ok - -', 'old', 'RecreateCompleted', 'RecreateInProgress'],
  ['old - -', 'new', 'RecreateCompleted', 'RecreateInProgress'],
  ['ok ok ok', 'old', 'RecreateInProgress', 'RecreateCompleted'],
  ['ok ok ok', 'new', 'RecreateInProgress', 'RecreateCompleted'],
  ['ok ok sick', 'new', 'RecreateCompleted', 'RecreateCompleted'],
  ['ok ok ok', 'new', undefined, undefined],
])('under Recreate with %s from %s, %s becomes %s', (states, current, before, after) => {
  const state = snapshot({ updateStrategy: { type: 'Recreate' } }, states, { current });
  const conditions = before && [{ type: 'Progressing', reason: before, message: 'as found' }];
  const [progress] =
    statefulSetStatus({ ...state, set: { ...state.set, status: { conditions } } }).conditions ?? [];
  expect(progress?.reason).toBe(after);
  if (before === after) expect(progress).toEqual(conditions?.[0]);
  else expect(progress?.status).toBe(after === 'RecreateInProgress' ? 'True' : 'False');
});

it.each([
  [{ creationTimestamp: null }, {}],
  [{}, { creationTimestamp: null }],
])('finds a revision with %j for a template with %j', (stored, served) => {
  const template = (metadata: object) => withDefaults({ metadata, spec: { containers: [] } });
  const revision = { data: JSON.parse(revisionData(template(stored))) as unknown };
  const owner = set({ template: template(served) });
  expect(findUpdateRevision(owner, [revision], true)).toBe(revision);
  expect(findUpdateRevision(owner, [revision], false)).toBeUndefined();
});
