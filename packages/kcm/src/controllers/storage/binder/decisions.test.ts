import type { PersistentVolume, StorageClass } from '@outtree/controller-framework/kinds';
import { describe, expect, it } from 'vitest';
import { by, claim, ref, volume } from '../../../../test/volumes.js';
import { decideNamed, decideOpen } from './claim-decision.js';
import { boundStatus, boundToClaim, unbound, withVolumeMigration } from './edits.js';
import { isLetGo, reclaimOf, standingOf } from './volume-decision.js';

const storageClass = (name: string, fields = {}, metadata = {}) =>
  ({ metadata: { name, ...metadata }, provisioner: 'x.io', ...fields }) as StorageClass;
const open = (volumes: PersistentVolume[], classes: StorageClass[] = [], subject = claim()) =>
  decideOpen(subject, { volumes, classes, mayProvision: true });

describe('a claim that takes any volume', () => {
  it.each([
    ['too small', volume('a', { capacity: { storage: '1G' } })],
    ['of another class', volume('a', { storageClassName: 'fast' })],
    ['of another attributes class', volume('a', { volumeAttributesClassName: 'fast' })],
    ['raw', volume('a', { volumeMode: 'Block' })],
    ['read-only', volume('a', { accessModes: ['ReadOnlyMany'] })],
    ['not yet available', volume('a', {}, {}, 'Pending')],
    ['reserved for another', volume('a', { claimRef: { namespace: 'ns', name: 'other' } })],
    ['reserved, but too small', volume('a', { ...ref(), capacity: { storage: '1' } })],
    ['being deleted', volume('a', {}, { deletionTimestamp: 'now' })],
    ['released by a namesake', volume('a', ref('earlier'), {}, 'Released')],
  ])('passes over one that is %s', (_why, offered) => {
    expect(open([offered])).toMatchObject({ action: 'wait', notice: { reason: 'FailedBinding' } });
  });

  const large = { capacity: { storage: '9Gi' } };
  it.each([
    ['the smallest', [volume('a', large), volume('b')], {}, 'b'],
    [
      'the fewest access modes first',
      [volume('a', { accessModes: ['ReadWriteOnce', 'ReadOnlyMany'] }), volume('b', large)],
      {},
      'b',
    ],
    ['the first by name among equals', [volume('a'), volume('b')], {}, 'a'],
    [
      'a reservation of any class',
      [volume('a'), volume('b', { ...ref(), ...large, storageClassName: 'x' })],
      {},
      'b',
    ],
    [
      'one that its selector matches',
      [volume('a'), volume('b', large, { labels: { x: 'y' } })],
      { selector: { matchLabels: { x: 'y' } } },
      'b',
    ],
    [
      'one with all of its modes',
      [volume('a'), volume('b', { accessModes: ['ReadWriteOnce', 'ReadOnlyMany'] })],
      { accessModes: ['ReadWriteOnce', 'ReadOnlyMany'] },
      'b',
    ],
    ['a file system by default', [volume('a', { volumeMode: 'Filesystem' })], {}, 'a'],
  ])('picks %s', (_, volumes, spec, name) => {
    for (const offered of [volumes, volumes.toReversed()])
      expect(open(offered, [], claim(spec))).toMatchObject({
        action: 'bind',
        volume: { metadata: { name } },
      });
  });

  it.each([
    ['late', {}, undefined, 'wait', 'WaitForFirstConsumer'],
    ['late', {}, 'web', 'wait', 'WaitForPodScheduled'],
    [
      'late',
      { 'volume.kubernetes.io/selected-node': 'n' },
      undefined,
      'provision',
      'ExternalProvisioning',
    ],
    ['now', {}, undefined, 'provision', 'ExternalProvisioning'],
    [
      'now',
      { 'volume.beta.kubernetes.io/storage-class': 'missing' },
      undefined,
      'wait',
      'ProvisioningFailed',
    ],
  ])(
    'of the class %s, with %j and the pod %s: %s',
    (storageClassName, annotations, unscheduledPod, action, reason) => {
      const classes = [
        storageClass('late', { volumeBindingMode: 'WaitForFirstConsumer' }),
        storageClass('now'),
      ];
      const offer = { volumes: [], classes, unscheduledPod, mayProvision: true };
      expect(decideOpen(claim({ storageClassName }, annotations), offer)).toMatchObject({
        action,
        notice: { reason },
      });
    },
  );

  it('finishes a binding that was begun, even if a better volume has come', () => {
    const begun = volume('begun', { ...ref('claim-uid'), capacity: { storage: '9Gi' } });
    const decision = open([volume('free'), volume('reserved', ref()), begun]);
    expect(decision).toEqual({ action: 'bind', volume: begun });
  });

  it('leaves the choice to the scheduler when binding is delayed', () => {
    const late = storageClass('late', { volumeBindingMode: 'WaitForFirstConsumer' });
    const named = { storageClassName: 'late' };
    expect(open([volume('a', named)], [late], claim(named)).action).toBe('wait');
    expect(open([volume('a', { ...named, ...ref() })], [late], claim(named)).action).toBe('bind');
  });

  it('gets the newest default class, unless it asked for none', () => {
    const annotations = { 'storageclass.kubernetes.io/is-default-class': 'true' };
    const classes = ['2024', '2026', '2025'].map((year) =>
      storageClass(`of-${year}`, {}, { annotations, creationTimestamp: year }),
    );
    classes.push(storageClass('plain', {}, { creationTimestamp: '2027' }));
    expect(open([], classes)).toEqual({ action: 'assign-class', className: 'of-2026' });
    expect(open([], classes, claim({ storageClassName: '' })).action).toBe('wait');
  });

  it.each([
    ['kubernetes.io/aws-ebs', true, { provisioner: 'ebs.csi.aws.com' }],
    ['kubernetes.io/no-provisioner', true, { notice: { reason: 'ProvisioningFailed' } }],
    ['x.io', false, { action: 'wait' }],
  ])('with %s and provisioning %s', (provisioner, mayProvision, expected) => {
    const offer = { volumes: [], classes: [storageClass('c', { provisioner })], mayProvision };
    expect(decideOpen(claim({ storageClassName: 'c' }), offer)).toMatchObject(expected);
  });
});

describe('a claim that names its volume', () => {
  const BOUND = { 'pv.kubernetes.io/bind-completed': 'yes' };

  it.each([
    // What a new claim does, and then one that has been bound.
    ['is missing', undefined, 'wait', 'lose ClaimLost'],
    ['is free', volume('a'), 'bind', 'bind'],
    ['is bound to it', volume('a', ref('claim-uid')), 'bind', 'bind'],
    ["is another's", volume('a', ref('other')), 'wait FailedBinding', 'lose ClaimMisbound'],
    ['does not fit', volume('a', { storageClassName: 'x' }), 'wait VolumeMismatch', 'bind'],
  ])('which %s', (_, named, ...expected) => {
    const decisions = [{}, BOUND].map((annotations) =>
      decideNamed(claim({ volumeName: 'a' }, annotations), named),
    );
    expect(
      decisions.map((each) =>
        'notice' in each ? `${each.action} ${each.notice!.reason}` : each.action,
      ),
    ).toEqual(expected);
  });

  it('keeps its capacity while the volume grows ahead of the file system', () => {
    const status = { phase: 'Bound', capacity: { storage: '1Gi' } };
    const grown = volume('a', { ...ref('claim-uid'), capacity: { storage: '2Gi' } });
    expect(boundStatus(claim({}, {}, status), grown).capacity).toEqual(status.capacity);
  });
});

describe('a volume', () => {
  const deleted = { ...ref('claim-uid'), persistentVolumeReclaimPolicy: 'Delete' };

  it.each([
    ['available', volume('a'), undefined],
    ['available', volume('a', ref()), undefined],
    ['released', volume('a', ref('claim-uid')), undefined],
    ['spurned', volume('a', ref('claim-uid'), by('x.io')), claim({ volumeName: 'b' })],
    ['released', volume('a', ref('earlier')), claim({ volumeName: 'a' })],
    ['binding', volume('a', deleted), claim()],
    ['mismatched', volume('a', deleted), claim({ volumeMode: 'Block' })],
    ['bound', volume('a', deleted), claim({ volumeName: 'a' })],
    ['spurned', volume('a', deleted), claim({ volumeName: 'b' })],
    ['released', volume('a', deleted, by('x.io')), claim({ volumeName: 'b' })],
  ])('is %s', (standing, subject, itsClaim) => {
    expect(standingOf(subject, itsClaim)).toBe(standing);
  });

  it("keeps a person's reservation when it is freed, but not the binder's", () => {
    expect(unbound(boundToClaim(volume('a'), claim())).spec.claimRef).toBeUndefined();
    const { claimRef } = unbound(boundToClaim(volume('a', ref()), claim())).spec;
    expect([claimRef?.name, claimRef?.uid]).toEqual(['data', undefined]);
  });

  it("of another cloud's migrated plugin is left to that driver", () => {
    const migrated = withVolumeMigration(volume('a', deleted, by('kubernetes.io/gce-pd')));
    expect(reclaimOf(migrated)).toEqual({ action: 'none' });
    expect(withVolumeMigration(migrated)).toBe(migrated);
  });

  const FAILED_DELETE = { action: 'fail', reason: 'VolumeFailedDelete' };
  it.each([
    ['Retain', { nfs: {} }, {}, { action: 'none' }],
    ['Recycle', { nfs: {} }, {}, { action: 'recycle' }],
    ['Recycle', { hostPath: {} }, {}, { action: 'recycle' }],
    ['Recycle', { csi: {} }, {}, { action: 'fail', reason: 'VolumeFailedRecycle' }],
    ['Delete', { csi: {} }, {}, { action: 'none' }],
    ['Delete', { nfs: {} }, by('x.io'), { action: 'none' }],
    ['Delete', { nfs: {} }, {}, FAILED_DELETE],
    ['Delete', { csi: {} }, by('kubernetes.io/rbd'), FAILED_DELETE],
  ])('that is released under %s, with %j and %j', (policy, source, metadata, reclaim) => {
    expect(
      reclaimOf(volume('a', { persistentVolumeReclaimPolicy: policy, ...source }, metadata)),
    ).toMatchObject(reclaim);
  });

  it('has been let go once it is Released or Failed', () => {
    const phases = ['Pending', 'Available', 'Bound', 'Released', 'Failed'];
    expect(phases.filter((phase) => isLetGo(volume('a', {}, {}, phase)))).toEqual([
      'Released',
      'Failed',
    ]);
  });
});
