import { expect, it } from 'vitest';
import { DELETING, podWith, sample } from '../../../test/samples.js';
import { misreports, statusWithUse, usesClaim } from './unused.js';

const named = { volumes: [{ name: 'v', persistentVolumeClaim: { claimName: 'pod-v' } }] };
const ephemeral = { volumes: [{ name: 'v', ephemeral: {} }] };
const owned = { ownerReferences: [{ uid: 'pod', controller: true }] };
const running = { containerStatuses: [{}, { running: true }] };

it.each([
  ['has no Node yet', podWith(named, { phase: 'Pending' }), {}, true],
  ['has succeeded', podWith(named, { phase: 'Succeeded' }), {}, false],
  ['has failed', podWith(named, { phase: 'Failed' }), {}, false],
  ['is leaving and still runs', podWith(named, running, DELETING), {}, true],
  ['is leaving and has stopped', podWith(named, {}, DELETING), {}, false],
  ['names no claim', podWith(), {}, false],
  ['owns it as an ephemeral volume', podWith(ephemeral), owned, true],
  ['only has an ephemeral volume of its name', podWith(ephemeral), {}, false],
])('whether a pod that %s uses a claim', (_, pod, metadata, uses) => {
  expect(usesClaim(pod, sample('pod-v', metadata))).toBe(uses);
});

it.each([
  ['Bound', {}, undefined, true, true],
  ['Bound', {}, undefined, false, true],
  ['Bound', {}, 'True', true, true],
  ['Bound', {}, 'True', false, false],
  ['Bound', {}, 'False', true, false],
  ['Bound', {}, 'False', false, true],
  ['Pending', {}, undefined, false, false],
  ['Pending', {}, 'True', true, true],
  ['Bound', DELETING, 'False', false, false],
])('a %s claim with %j and Unused=%s, used: %s', (phase, metadata, status, isUsed, isWritten) => {
  const conditions = status && [{ type: 'Unused', status }];
  expect(misreports(sample('a', metadata, { status: { phase, conditions } }), isUsed)).toBe(
    isWritten,
  );
});

it.each([
  [true, 'True', 'False', 'PodUsingPVC'],
  [false, 'False', 'True', 'NoPodsUsingPVC'],
])('use turning %s is dated now, beside the other conditions', (isUsed, before, status, reason) => {
  const resizing = { type: 'Resizing', status: 'True' };
  const conditions = [{ type: 'Unused', status: before, lastTransitionTime: 'then' }, resizing];
  expect(statusWithUse({ status: { phase: 'Bound', conditions } }, isUsed, 0)).toMatchObject({
    phase: 'Bound',
    conditions: [
      { type: 'Unused', status, reason, lastTransitionTime: '1970-01-01T00:00:00Z' },
      resizing,
    ],
  });
});
