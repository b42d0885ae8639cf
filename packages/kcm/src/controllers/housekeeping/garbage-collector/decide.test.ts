import { describe, expect, it } from 'vitest';
import { DELETING, sample } from '../../../../test/samples.js';
import { blocksOwner, dutyOf, judge, mayOwn, ownerName, stateOf } from './decide.js';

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
  ['a blocking reference', [{ uid: 'other' }, blocking('owner')], true],
  ['a plain reference', [{ uid: 'owner' }], false],
  ['a reference that blocks another', [blocking('other'), blocking('owner', false)], false],
  ['no references', undefined, false],
])('whether a dependent with %s holds its owner back', (_, ownerReferences, blocks) => {
  expect(blocksOwner(sample('a', { ownerReferences }), 'owner')).toBe(blocks);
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
