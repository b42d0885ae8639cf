import type { PersistentVolumeClaim, Pod } from '@outtree/controller-framework/kinds';
import { FakeClock } from '@outtree/controller-framework/testing';
import { expect, it, vi } from 'vitest';
import { classesOfClaim, classesOfVolume, holdsClaim, needsAttention } from './holds.js';
import { NoticeBoard, warning } from './notices.js';
import {
  conflictsAmong,
  labelsOn,
  mountBy,
  projectSelinux,
  type SelinuxPod,
} from './selinux/conflicts.js';

const named = { name: 'data', persistentVolumeClaim: { claimName: 'app-data' } };
const ephemeral = { name: 'data', ephemeral: { volumeClaimTemplate: { spec: {} } } };
const killed = { deletionTimestamp: 'now', deletionGracePeriodSeconds: 0 };
const pod = (volume: object, metadata = {}, nodeName = 'a') =>
  ({
    metadata: { namespace: 'ns', name: 'app', uid: 'pod-uid', ...metadata },
    spec: { nodeName, volumes: [{ name: 'other' }, volume] },
  }) as Pod;
const claim = {
  metadata: { name: 'app-data', ownerReferences: [{ uid: 'pod-uid', controller: true }] },
} as unknown as PersistentVolumeClaim;

it.each([
  ['a scheduled pod', true, pod(named)],
  ['an unscheduled pod', false, pod(named, {}, '')],
  ['a pod that is shut down', true, pod(named, killed)],
  ['the pod of an ephemeral claim', true, pod(ephemeral)],
  ['that pod once it is shut down', false, pod(ephemeral, killed)],
  ['a pod of another claim', false, pod({ persistentVolumeClaim: { claimName: 'other' } })],
  ['a pod without volumes', false, { spec: { nodeName: 'a' } }],
  ['a namesake of the ephemeral one', false, pod(ephemeral, { uid: 'other' })],
])('%s holds a claim: %s', (_who, expected, subject) => {
  expect(holdsClaim(subject, claim)).toBe(expected);
});

it.each([
  ['lives without the finalizer', {}, true],
  ['lives with it', { finalizers: ['ours'] }, false],
  ['is deleted with it', { ...killed, finalizers: ['ours'] }, true],
  ['is deleted without it', killed, false],
])('protection has work for an object that %s', (_, metadata, expected) => {
  expect(needsAttention({ metadata }, 'ours')).toBe(expected);
});

it('holds an attributes class that is wanted, in force, or on its way', () => {
  const spec = { volumeAttributesClassName: 'a' };
  const status = {
    currentVolumeAttributesClassName: 'b',
    modifyVolumeStatus: { targetVolumeAttributesClassName: 'c' },
  };
  const plain = { spec: {}, status: {} };
  expect([{ spec, status }, plain].map(classesOfClaim)).toEqual([['a', 'b', 'c'], []]);
  expect([{ spec }, plain].map(classesOfVolume)).toEqual([['a'], []]);
});

it.each([
  [':::s0:c1', ':::s0:c1', 0],
  [':::s0:c1', 'system_u:::s0:c1', 0],
  ['user_u:::s0:c1', 'system_u:::s0:c1', 2],
  [':::s0:c1', ':::s0:c2', 2],
  [':::s0:c1', '', 2],
])('the SELinux labels "%s" and "%s" give %i conflicts', (a, b, count) => {
  const mounts = [a, b].map((label) =>
    mountBy({ changePolicy: 'MountOption' } as SelinuxPod, label),
  );
  expect(conflictsAmong(mounts)).toHaveLength(count);
});

it.each([
  ['no options', undefined, undefined, []],
  ["the pod's options", { user: 'u', role: 'r', type: 't', level: 's0' }, undefined, ['u:r:t:s0']],
  ["a container's own too", { level: 's0' }, { type: 't' }, [':::s0', '::t:']],
])('a volume gets SELinux labels from %s', (_, ofPod, ofContainer, labels) => {
  const mounting = (name: string, seLinuxOptions?: object) => ({
    volumeMounts: [{ name }],
    securityContext: seLinuxOptions && { seLinuxOptions },
  });
  const spec = {
    securityContext: ofPod && { seLinuxOptions: ofPod },
    initContainers: [mounting('data')],
    containers: [{}, mounting('data', ofContainer), mounting('other', { level: 's9' })],
  };
  expect(labelsOn(projectSelinux({ spec, status: {} }), 'data')).toEqual(labels);
});

it.each([
  ['Recursive', 'Recursive', []],
  [undefined, 'MountOption', ['SELinuxLabel']],
  [undefined, 'Recursive', ['SELinuxChangePolicy', 'SELinuxLabel']],
])('pods of two levels with the change policies %s and %s conflict in %j', (a, b, properties) => {
  const mounts = [a, b].map((seLinuxChangePolicy, n) =>
    mountBy(
      projectSelinux({
        spec: { containers: [], securityContext: { seLinuxChangePolicy } },
        status: {},
      }),
      `:::s${n}`,
    ),
  );
  expect(conflictsAmong(mounts).map(({ property }) => property)).toEqual([
    ...properties,
    ...properties,
  ]);
});

it.each([
  ['Running', false],
  ['Succeeded', true],
  ['Failed', true],
])('a %s pod has let go of its mounts: %s', (phase, hasEnded) => {
  expect(projectSelinux({ spec: { containers: [] }, status: { phase } })).toMatchObject({
    hasEnded,
  });
});

it('raises a lasting notice once, again before it expires, and anew when it returns', () => {
  const context = { clock: new FakeClock(0), events: { normal: vi.fn(), warning: vi.fn() } };
  const board = new NoticeBoard();
  const show = (...messages: string[]) => {
    board.show(
      'key',
      messages.map((text) => warning(claim, 'Stuck', text)),
      context,
    );
    return context.events.warning.mock.calls.length;
  };
  expect([show('a'), show('a'), show('a', 'b')]).toEqual([1, 1, 2]);
  context.clock.advance(30 * 60_000);
  expect([show('a'), show(), show('a')]).toEqual([3, 3, 4]);
});

it.each([
  [undefined, false, 'MountOption'],
  [undefined, true, 'Recursive'],
  [':::s0', true, 'MountOption'],
])(
  'a pod labelled %s, where unlabelled ones relabel (%s), has the policy %s',
  (label, relabels, policy) => {
    const pod = { changePolicy: 'MountOption' } as SelinuxPod;
    expect(mountBy(pod, label, relabels).SELinuxChangePolicy).toBe(policy);
  },
);
