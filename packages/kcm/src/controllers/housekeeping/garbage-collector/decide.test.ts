import { describe, expect, it } from 'vitest';
import { DELETING, sample } from '../../../../test/samples.js';
import {
  dutyOf,
  isGuardedByVersion,
  judge,
  mayOwn,
  ownerId,
  ownerName,
  stateOf,
  waitForListsMs,
} from './decide.js';

const FOREGROUND = { finalizers: ['foregroundDeletion'] };
const ORPHAN = { finalizers: ['orphan'] };
const BOTH = { finalizers: ['foregroundDeletion', 'orphan'] };
const idle = sample('idle');
const waiting = sample('owner', { ...DELETING, ...FOREGROUND });
const blocking = (uid: string, blockOwnerDeletion = true) => ({ uid, blockOwnerDeletion });

it.each([
  ['whose owners are all cached', {}, true, undefined],
  ['with an owner that is not cached', {}, false, 'verify-owners'],
  ['that is already being deleted', DELETING, false, undefined],
  ['deleted with the orphan policy', { ...DELETING, ...ORPHAN }, true, 'orphan-dependents'],
  ['deleted in the foreground', { ...DELETING, ...FOREGROUND }, true, 'await-dependents'],
  ['deleted with both finalizers', { ...DELETING, ...BOTH }, true, 'orphan-dependents'],
  ['with both finalizers, but not deleted', BOTH, true, undefined],
])('the duty toward an object %s', (_, metadata, seesAllOwners, duty) => {
  expect(dutyOf(sample('a', metadata), seesAllOwners)).toBe(duty);
});

it.each([
  ['exists', sample('owner'), 'alive'],
  ['is held by another finalizer', sample('owner', { ...DELETING, finalizers: ['x'] }), 'alive'],
  ['is orphaning its dependents', sample('owner', { ...DELETING, ...ORPHAN }), 'alive'],
  ['is being deleted in the foreground', waiting, 'waiting'],
  ['was made again under its name', sample('owner', { uid: 'new' }), 'absent'],
  ['is not found', undefined, 'absent'],
])('the state of an owner that %s', (_, owner, state) => {
  expect(stateOf({ uid: 'owner' }, owner)).toBe(state);
});

it.each([
  ['neither has one', '', undefined, 'owner', 'alive'],
  ['neither has one, and the name differs', '', undefined, 'other', 'absent'],
  ['only the reference has one', '1', undefined, 'owner', 'absent'],
  ['only the owner has one', '', '1', 'owner', 'absent'],
])('the state of an owner by its UID, if %s', (_, named, uid, name, state) => {
  const owner = sample(name, { uid }, { kind: 'Widget' });
  expect(stateOf({ uid: named, kind: 'Widget', name: 'owner' }, owner)).toBe(state);
});

it("an owner's finalizers are read once, however many references name it", () => {
  let reads = 0;
  const owner = sample('owner', DELETING);
  Object.defineProperty(owner.metadata, 'finalizers', { get: () => [`read-${++reads}`] });
  expect([1, 2].map(() => stateOf({ uid: 'owner' }, owner))).toEqual(['alive', 'alive']);
  expect(reads).toBe(1);
});

it.each([
  [0, 100],
  [8000, 2000],
  [29_000, 1000],
  [30_000, undefined],
])('%i ms after the start, an owner waits %s ms for an unlisted kind', (sinceMs, waitMs) => {
  expect(waitForListsMs(sinceMs)).toBe(waitMs);
});

it.each([
  ['v1', '7', true],
  ['apps/v1', '7', true],
  ['discovery.k8s.io/v1', '7', true],
  ['example.com/v1', '7', false],
  ['metrics.k8s.io/v1', undefined, false],
])('in %s, the version %s stands for a live read: %s', (apiVersion, resourceVersion, guards) => {
  expect(isGuardedByVersion(sample('a', { resourceVersion }, { apiVersion }))).toBe(guards);
});

describe('namespaces', () => {
  it.each([
    ['a', 'a', true],
    ['a', 'b', false],
    ['a', undefined, false],
    [undefined, 'a', true],
    [undefined, undefined, true],
  ])('an owner in %s may own an object in %s: %s', (ofOwner, ofDependent, may) => {
    const [owner, dependent] = [ofOwner, ofDependent].map((namespace) =>
      sample('x', { namespace }),
    );
    expect(mayOwn(owner, dependent)).toBe(may);
  });

  it.each([
    ['a', true, { namespace: 'a', name: 'owner' }],
    ['a', false, { name: 'owner' }],
    [undefined, false, { name: 'owner' }],
    [undefined, true, undefined],
  ])('from %s, an owner that is namespaced (%s) is sought at %j', (namespace, namespaced, name) => {
    expect(ownerName(sample('x', { namespace }), { name: 'owner' }, { namespaced })).toEqual(name);
  });
});

describe('judge', () => {
  const ownerReferences = [blocking('a'), { uid: 'b' }];

  it.each([
    ['keeps what has living owners', ['alive', 'alive'], [], {}],
    ['drops an absent owner', ['absent', 'alive'], [], { ownerReferences: [{ uid: 'b' }] }],
    ['drops a waiting owner', ['alive', 'waiting'], [idle], { ownerReferences: [blocking('a')] }],
    ['deletes what has no owner left', ['absent', 'absent'], [idle], { deletion: 'Background' }],
    ['deletes a leaf of a waiting owner', ['waiting', 'absent'], [], { deletion: 'Background' }],
    ['passes the foreground on', ['waiting', 'absent'], [idle], { deletion: 'Foreground' }],
    [
      'stops blocking where there may be a cycle',
      ['waiting', 'absent'],
      [idle, waiting],
      { deletion: 'Foreground', ownerReferences: [blocking('a', false), { uid: 'b' }] },
    ],
  ])('%s', (_, owners, dependents, verdict) => {
    expect(judge(sample('x', { ownerReferences }), owners, dependents)).toEqual(verdict);
  });

  it('never deletes an object that names no owner', () => {
    expect(judge(idle, [], [])).toEqual({});
  });

  it('rewrites no reference if none blocks', () => {
    const object = sample('x', { ownerReferences: [{ uid: 'a' }] });
    expect(judge(object, ['waiting'], [waiting])).toEqual({ deletion: 'Foreground' });
  });

  it.each([
    [ORPHAN, 'Orphan'],
    [FOREGROUND, 'Foreground'],
    [BOTH, 'Orphan'],
  ])("follows the object's own %j", (metadata, deletion) => {
    const object = sample('x', { ownerReferences, ...metadata });
    expect(judge(object, ['absent', 'absent'], [])).toEqual({ deletion });
  });
});

it('knows an owner without a UID by its kind in any case, and its name', () => {
  expect(ownerId({ uid: '', kind: 'Widget', name: 'A' })).toBe('widget A');
});
