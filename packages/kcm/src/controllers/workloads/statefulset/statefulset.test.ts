import { describe, expect, it } from 'vitest';
import { namesOf, NOW, type PodTraits, samplePod } from '../../../../test/workloads/samples.js';
import { revisionData } from '../revisions.js';
import { findUpdateRevision } from './history.js';
import { isMember } from './identity.js';
import { planPods } from './plan.js';
import { retentionOf } from './retention.js';
import { blockedSince } from './status.js';
import { withDefaults } from './template-defaults.js';

const set = (spec = {}) => ({
  apiVersion: 'apps/v1',
  kind: 'StatefulSet',
  metadata: { name: 'web', uid: 'set' },
  spec: { replicas: 3, ...spec },
  status: {},
});
const TRAITS: Record<string, PodTraits> = {
  ok: {},
  old: { revision: 'old' },
  sick: { ready: false },
  young: { age: 1 },
  going: { deleting: true },
  failed: { phase: 'Failed' },
};

function snapshot(spec: object, states: string, more = {}) {
  const pods = states
    .split(' ')
    .flatMap((state, n) => (state === '-' ? [] : samplePod(`web-${n}`, TRAITS[state])));
  return { set: set(spec), pods, current: 'old', update: 'new', now: NOW, ...more };
}

function actions(...args: Parameters<typeof snapshot>) {
  const { create, replace, remove } = planPods(snapshot(...args));
  return [
    ...create.map((n) => `+${n}`),
    ...namesOf([...replace, ...remove]).map((name) => name.slice(3)),
  ].join(' ');
}

describe('planPods', () => {
  it.each([
    ['ok - -', '+1', '+1 +2'],
    ['sick - ok', '', '+1'],
    ['young - ok', '', '+1'],
    ['going ok ok ok', '', '-3'],
    ['ok failed -', '-1', '+2 -1'],
    ['ok ok ok ok ok', '-4', '-4 -3'],
    ['ok ok ok ok going', '', '-3'],
    ['ok ok ok ok sick', '-4', '-4 -3'],
    ['ok ok ok sick sick', '', '-4 -3'],
    ['old old old', '-2', '-2'],
    ['old old sick', '', ''],
    ['old old -', '+2', '+2'],
    ['sick old ok', '', '-1'],
  ])('for %s: "%s" in order, and "%s" in parallel', (states, ordered, parallel) => {
    expect(actions({ minReadySeconds: 5 }, states)).toBe(ordered);
    expect(actions({ minReadySeconds: 5, podManagementPolicy: 'Parallel' }, states)).toBe(parallel);
  });

  it('updates several pods at once only behind the gate', () => {
    const spec = { updateStrategy: { rollingUpdate: { maxUnavailable: '70%' } } };
    expect(actions(spec, 'old old old')).toBe('-2');
    expect(actions(spec, 'old old old', { honoursMaxUnavailable: true })).toBe('-2 -1');
  });

  it('takes a bounded step toward the largest size', () => {
    expect(
      planPods(snapshot({ replicas: 2 ** 31 - 1, podManagementPolicy: 'Parallel' }, '-')).create,
    ).toHaveLength(500);
  });
});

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

describe('retentionOf', () => {
  const OWNERS: Record<string, object> = {
    set: { apiVersion: 'apps/v1', kind: 'StatefulSet', name: 'web', uid: 'set', controller: true },
    formerSet: {
      apiVersion: 'apps/v1',
      kind: 'StatefulSet',
      name: 'web',
      uid: 'former',
      controller: true,
    },
    pod: { apiVersion: 'v1', kind: 'Pod', name: 'web-1', uid: 'web-1', controller: true },
    foreign: {
      apiVersion: 'example.com/v1',
      kind: 'StatefulSet',
      name: 'web',
      uid: 'foreign',
      controller: true,
    },
    backup: { apiVersion: 'example.com/v1', kind: 'Backup', name: 'b', uid: 'backup' },
  };

  it.each([
    ['Delete', 'Retain', 1, ['backup'], ['backup', 'set']],
    ['Delete', 'Delete', 1, ['set'], ['web-1']],
    ['Delete', 'Delete', 2, ['pod'], ['set']],
    ['Retain', 'Delete', 2, ['pod'], []],
    ['Retain', 'Retain', 1, ['set', 'backup'], ['backup']],
    ['Delete', 'Delete', 2, ['set'], undefined],
    ['Delete', 'Delete', 1, ['formerSet'], undefined],
    ['Delete', 'Delete', 1, ['foreign'], undefined],
  ])(
    'deleted %s, scaled %s, %i replicas: %j becomes %j',
    (whenDeleted, whenScaled, replicas, before, after) => {
      const owner = set({
        replicas,
        persistentVolumeClaimRetentionPolicy: { whenDeleted, whenScaled },
      });
      const claim = { metadata: { ownerReferences: before.map((name) => OWNERS[name]) } };
      const { owners } = retentionOf({ set: owner, ordinal: 1, pod: samplePod('web-1') }, claim);
      expect(owners?.map(({ uid }) => uid)).toEqual(after);
    },
  );
});

describe('revisions', () => {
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
