import type { PersistentVolumeClaim, Pod } from '@outtree/controller-framework/kinds';
import { FakeClock } from '@outtree/controller-framework/testing';
import { expect, it, vi } from 'vitest';
import { holdsClaim } from './claim-protection.js';
import { ephemeralClaimsOf } from './ephemeral-volume.js';
import { NoticeBoard, warning } from './notices.js';
import { conflictsAmong, mountBy, type SelinuxPod } from './selinux/conflicts.js';

const named = { name: 'data', persistentVolumeClaim: { claimName: 'app-data' } };
const ephemeral = { name: 'data', ephemeral: { volumeClaimTemplate: { spec: {} } } };
const killed = { deletionTimestamp: 'now', deletionGracePeriodSeconds: 0 };
const pod = (volume: object, metadata = {}, nodeName = 'a') =>
  ({
    metadata: { namespace: 'ns', name: 'app', uid: 'pod-uid', ...metadata },
    spec: { nodeName, volumes: [volume] },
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
  ['a namesake of that pod', false, pod(ephemeral, { uid: 'other' })],
])('%s holds a claim: %s', (_who, expected, subject) => {
  expect(holdsClaim(subject, claim)).toBe(expected);
});

it('makes claims only for the ephemeral volumes of a living pod', () => {
  expect(ephemeralClaimsOf(pod(ephemeral))).toMatchObject([{ metadata: claim.metadata }]);
  expect(ephemeralClaimsOf(pod(ephemeral, killed))).toEqual([]);
  expect(ephemeralClaimsOf(pod(named))).toEqual([]);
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
