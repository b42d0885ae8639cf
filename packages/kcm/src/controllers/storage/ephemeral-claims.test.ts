import { expect, it } from 'vitest';
import { DELETING, podWith } from '../../../test/samples.js';
import { ephemeralClaimsOf, keyIfEphemeral, stepForClaim } from './ephemeral-claims.js';

const spec = { storageClassName: 'fast' };
const marks = { labels: { a: 'b' }, annotations: { c: 'd' } };
const named = { name: 'data', persistentVolumeClaim: { claimName: 'data' } };
const ephemeral = (name: string, metadata?: object) => ({
  name,
  ephemeral: { volumeClaimTemplate: { metadata, spec } },
});
const claim = (name: string, metadata = {}) => {
  const owner = { name: 'pod', uid: 'pod', controller: true, blockOwnerDeletion: true };
  return { metadata: { name, namespace: 'default', ownerReferences: [owner], ...metadata }, spec };
};

it.each([
  ['no volumes', undefined, []],
  ['a claim of its own', [named], []],
  [
    'two ephemeral volumes',
    [ephemeral('a'), named, ephemeral('b')],
    [claim('pod-a'), claim('pod-b')],
  ],
  ['metadata in the template', [ephemeral('a', { name: 'x', ...marks })], [claim('pod-a', marks)]],
])('the claims for a pod with %s', (_, volumes, claims) => {
  expect(ephemeralClaimsOf(podWith({ volumes }))).toEqual(claims);
  expect(keyIfEphemeral(podWith({ volumes }))).toEqual(claims.length > 0 ? ['default/pod'] : []);
});

it('a pod that is being deleted gets no claim', () => {
  expect(ephemeralClaimsOf(podWith({ volumes: [ephemeral('a')] }, {}, DELETING))).toEqual([]);
});

const ownedBy = (...ownerReferences: object[]) => claim('pod-a', { ownerReferences });

it.each([
  ['is missing', undefined, 'create'],
  ['the pod controls', claim('pod-a'), 'keep'],
  ['has no owner', ownedBy(), 'refuse'],
  [
    "is an earlier pod's of that name",
    ownedBy({ name: 'pod', uid: 'old', controller: true }),
    'refuse',
  ],
  ['the pod owns and does not control', ownedBy({ name: 'pod', uid: 'pod' }), 'refuse'],
])('the step for a claim that %s', (_, existing, step) => {
  expect(stepForClaim(podWith(), existing)).toBe(step);
});
