import { expect, it } from 'vitest';
import { DELETING, podWith, sample } from '../../../../test/samples.js';
import { afterRelease, isOver, isUnused, lastUserOf, podKeysOf } from './reservations.js';

const PROTECTED = { finalizers: ['resource.kubernetes.io/delete-protection'] };
const OWNED = {
  ownerReferences: [{ apiVersion: 'v1', kind: 'Pod', name: 'pod', uid: 'pod', controller: true }],
};
const POD = { resource: 'pods', name: 'pod', uid: 'pod' };
const JOB = { resource: 'jobs', name: 'job', uid: 'job' };
const claim = (metadata = {}, status = {}) => sample('gpu', metadata, { status });

it.each([
  [{}, undefined, []],
  [OWNED, undefined, ['default/pod']],
  [OWNED, [JOB, POD], ['default/pod']],
  [{}, [POD], ['default/pod']],
  [{}, [JOB, { ...POD, apiGroup: 'example.com' }], []],
])('the pods of a claim with %j that is reserved for %j', (metadata, reservedFor, keys) => {
  expect(podKeysOf(claim(metadata, { reservedFor }))).toEqual(keys);
});

it.each([
  ['go with the last consumer', PROTECTED, [POD], ['pod'], [], true],
  ['stay for another', PROTECTED, [POD, JOB], ['pod'], [JOB], false],
  ['stay if the scheduler did not allocate them', {}, [POD], ['pod'], [], false],
  ['stay before the first reservation', PROTECTED, undefined, [], undefined, false],
  ['go with an unreserved claim', { ...PROTECTED, ...DELETING }, undefined, [], undefined, true],
])("a claim's devices %s", (_, metadata, before, ended, reservedFor, freed) => {
  const held = { allocation: {}, devices: [] };
  expect(afterRelease(claim(metadata, { ...held, reservedFor: before }), new Set(ended))).toEqual({
    freed,
    status: { reservedFor, ...(!freed && held) },
  });
});

it.each([
  [PROTECTED, {}, true],
  [PROTECTED, { allocation: {} }, false],
  [PROTECTED, { reservedFor: [POD] }, false],
  [{}, {}, false],
])('a claim with %j and %j has a finalizer to spare: %s', (metadata, status, unused) => {
  expect(isUnused(claim(metadata, status))).toBe(unused);
});

it.each([
  ['runs', podWith({}, { phase: 'Running' }), false],
  ['has ended', podWith({}, { phase: 'Failed' }), true],
  ['has a namesake in its place', podWith({}, { phase: 'Running' }, { uid: 'later' }), true],
  ['is gone', undefined, true],
])('a consumer that %s', (_, pod, over) => {
  expect(isOver('pod', pod)).toBe(over);
});

it.each([
  ['its owner', OWNED, undefined, 'pod'],
  ['its owner once no reservation is left', OWNED, [], 'pod'],
  ['nobody while it is reserved', OWNED, [JOB], undefined],
  ['nobody if it is being deleted', { ...OWNED, ...DELETING }, [], undefined],
  ['nobody if it has no owner', {}, [], undefined],
])('a claim ends with %s', (_, metadata, reservedFor, uid) => {
  expect(lastUserOf(claim(metadata, { reservedFor }))?.uid).toBe(uid);
});
