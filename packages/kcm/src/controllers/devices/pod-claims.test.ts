import { describe, expect, it } from 'vitest';
import { DELETING, podWith, sample } from '../../../test/samples.js';
import { claimKeysOf, isDone, isReservedFor, mayUse } from './pod-claims.js';

const OWNED = {
  ownerReferences: [{ apiVersion: 'v1', kind: 'Pod', name: 'pod', uid: 'pod', controller: true }],
};
const POD = { resource: 'pods', name: 'pod', uid: 'pod' };
const JOB = { resource: 'jobs', name: 'job', uid: 'job' };
const claim = (metadata = {}, status = {}) => sample('gpu', metadata, { status });

describe('a pod', () => {
  it('names claims in its spec and in its status', () => {
    const resourceClaims = [
      { name: 'a', resourceClaimName: 'shared' },
      { name: 'unmade' },
      { name: 'also-unmade' },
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
    [undefined, false],
    [[JOB, POD], true],
    [[JOB, { ...POD, uid: 'other' }], false],
  ])('is among the consumers %j: %s', (reservedFor, reserved) => {
    expect(isReservedFor(claim({}, { reservedFor }), podWith())).toBe(reserved);
  });
});
