import { describe, expect, it } from 'vitest';
import { DELETING, podWith, sample } from '../../../../test/samples.js';
import { claimKeysOf, isDone, isReservedFor, mayUse } from '../pod-claims.js';
import { afterRelease, isUnused, podKeysOf } from './reservations.js';
import { asksForAdminAccess, claimFromTemplate, claimPrefix } from './template.js';

const PROTECTED = { finalizers: ['resource.kubernetes.io/delete-protection'] };
const OWNED = {
  ownerReferences: [{ apiVersion: 'v1', kind: 'Pod', name: 'pod', uid: 'pod', controller: true }],
};
const POD = { resource: 'pods', name: 'pod', uid: 'pod' };
const JOB = { resource: 'jobs', name: 'job', uid: 'job' };
const claim = (metadata = {}, status = {}) => sample('gpu', metadata, { status });

describe('a claim from a template', () => {
  it('is named and owned by its pod', () => {
    const template = {
      spec: { metadata: { labels: { a: 'b' }, annotations: { c: 'd' } }, spec: { devices: {} } },
    };
    expect(claimFromTemplate(podWith(), 'gpu', template)).toMatchObject({
      metadata: {
        namespace: 'default',
        generateName: 'pod-gpu-',
        labels: { a: 'b' },
        annotations: { c: 'd', 'resource.kubernetes.io/pod-claim-name': 'gpu' },
        ownerReferences: [{ uid: 'pod', controller: true }],
      },
      spec: { devices: {} },
    });
  });

  it('has both names cut in proportion', () => {
    expect(claimPrefix('a'.repeat(75), 'b'.repeat(37))).toBe(`${'a'.repeat(37)}-${'b'.repeat(18)}`);
  });

  it('has a valid prefix wherever the cut falls', () => {
    for (let length = 1; length < 120; length++)
      expect(claimPrefix(`${'a.'.repeat(length)}a`, 'gpu')).toMatch(
        /^(?=.{1,58}$)(a\.)*a-[gpu-]*$/,
      );
  });

  it.each([
    [{}, false],
    [{ devices: { requests: [{ exactly: {} }] } }, false],
    [{ devices: { requests: [{}, { exactly: { adminAccess: true } }] } }, true],
  ])('with %j asks for admin access: %s', (spec, asks) => {
    expect(asksForAdminAccess(spec)).toBe(asks);
  });
});

describe('a pod', () => {
  it('names claims in its spec and in its status', () => {
    const resourceClaims = [
      { name: 'a', resourceClaimName: 'shared' },
      { name: 'unmade' },
      { name: 'b' },
    ];
    const resourceClaimStatuses = [{ name: 'b', resourceClaimName: 'made' }];
    expect(claimKeysOf(podWith({ resourceClaims }, { resourceClaimStatuses }))).toEqual([
      'default/shared',
      'default/made',
    ]);
  });

  it.each([
    [{ resourceClaimName: 'gpu' }, {}, true],
    [{}, OWNED, true],
    [{}, {}, false],
  ])('with the entry %j may use a claim with %j: %s', (entry, metadata, may) => {
    expect(mayUse(podWith(), entry, claim(metadata))).toBe(may);
  });

  it.each([
    ['Running', 'n', {}, false],
    ['Failed', 'n', {}, true],
    ['Running', 'n', DELETING, false],
    ['Pending', undefined, {}, false],
    ['Pending', undefined, DELETING, true],
  ])('that is %s on %s with %j is done: %s', (phase, nodeName, metadata, done) => {
    expect(isDone(podWith({ nodeName }, { phase }, metadata))).toBe(done);
  });

  it.each([
    [{}, undefined, false, []],
    [OWNED, undefined, false, ['default/pod']],
    [OWNED, [JOB, POD], true, ['default/pod']],
    [{}, [POD], true, ['default/pod']],
    [{}, [JOB, { ...POD, apiGroup: 'example.com', uid: 'other' }], false, []],
  ])('and a claim with %j that is reserved for %j', (metadata, reservedFor, reserved, keys) => {
    expect(isReservedFor(claim(metadata, { reservedFor }), podWith())).toBe(reserved);
    expect(podKeysOf(claim(metadata, { reservedFor }))).toEqual(keys);
  });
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
