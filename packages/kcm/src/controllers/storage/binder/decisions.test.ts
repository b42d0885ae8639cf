import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ValuesOf } from '@outtree/controller-framework';
import type {
  PersistentVolume,
  PersistentVolumeClaim,
  StorageClass,
} from '@outtree/controller-framework/kinds';
import { describe, expect, it, onTestFinished } from 'vitest';
import { awaitsExpansion } from '../expander.js';
import { decideNamed, decideOpen } from './claim-decision.js';
import { boundStatus, boundToClaim, unbound, withVolumeMigration } from './edits.js';
import { recyclerFlags, recyclerPods } from './recycler-pod.js';
import { reclaimOf, standingOf } from './volume-decision.js';

const modes = { accessModes: ['ReadWriteOnce'] };
const volume = (name: string, spec = {}, metadata = {}, phase = 'Available') =>
  ({
    metadata: { name, uid: `${name}-uid`, ...metadata },
    spec: { ...modes, capacity: { storage: '1Gi' }, ...spec },
    status: { phase },
  }) as unknown as PersistentVolume;
const claim = (spec = {}, annotations = {}, status = {}) =>
  ({
    metadata: { namespace: 'ns', name: 'data', uid: 'claim-uid', annotations },
    spec: { ...modes, resources: { requests: { storage: '1Gi' } }, ...spec },
    status: { phase: 'Pending', ...status },
  }) as unknown as PersistentVolumeClaim;
const storageClass = (name: string, fields = {}, metadata = {}) =>
  ({ metadata: { name, ...metadata }, provisioner: 'x.io', ...fields }) as StorageClass;
const ref = (uid?: string) => ({ claimRef: { namespace: 'ns', name: 'data', uid } });
const by = (name: string) => ({ annotations: { 'pv.kubernetes.io/provisioned-by': name } });
const open = (volumes: PersistentVolume[], classes: StorageClass[] = [], subject = claim()) =>
  decideOpen(subject, { volumes, classes, mayProvision: true });

describe('a claim that takes any volume', () => {
  it.each([
    ['too small', volume('a', { capacity: { storage: '1G' } })],
    ['of another class', volume('a', { storageClassName: 'fast' })],
    ['of another attributes class', volume('a', { volumeAttributesClassName: 'fast' })],
    ['raw', volume('a', { volumeMode: 'Block' })],
    ['read-only', volume('a', { accessModes: ['ReadOnlyMany'] })],
    ['being deleted', volume('a', {}, { deletionTimestamp: 'now' })],
    ['released by a namesake', volume('a', ref('earlier'), {}, 'Released')],
  ])('passes over one that is %s', (_why, offered) => {
    expect(open([offered])).toMatchObject({ action: 'wait', notice: { reason: 'FailedBinding' } });
  });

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

describe('a bound claim', () => {
  const bound = claim({ volumeName: 'a' }, { 'pv.kubernetes.io/bind-completed': 'yes' });

  it('is lost when its volume is gone or serves another', () => {
    expect(decideNamed(bound, undefined)).toMatchObject({ notice: { reason: 'ClaimLost' } });
    expect(decideNamed(bound, volume('a', ref('other')))).toMatchObject({
      notice: { reason: 'ClaimMisbound' },
    });
  });

  it('keeps its capacity while the volume grows ahead of the file system', () => {
    const status = { phase: 'Bound', capacity: { storage: '1Gi' } };
    const grown = volume('a', { ...ref('claim-uid'), capacity: { storage: '2Gi' } });
    expect(boundStatus(claim({}, {}, status), grown).capacity).toEqual(status.capacity);
    const asking = (storage: string) =>
      claim({ volumeName: 'a', resources: { requests: { storage } } }, {}, status);
    expect(awaitsExpansion(asking('2Gi'), grown)).toBe(true);
    expect(awaitsExpansion(asking('1024Mi'), grown)).toBe(false);
  });
});

describe('a volume', () => {
  const deleted = { ...ref('claim-uid'), persistentVolumeReclaimPolicy: 'Delete' };

  it.each([
    ['available', volume('a', ref()), undefined],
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

  it('cannot be recycled unless it is NFS or hostPath', () => {
    const subject = volume('a', { persistentVolumeReclaimPolicy: 'Recycle', csi: {} });
    expect(reclaimOf(subject)).toMatchObject({ reason: 'VolumeFailedRecycle' });
  });
});

describe('the recycler pod', () => {
  const defaults = Object.fromEntries(
    Object.entries(recyclerFlags).map(([name, flag]) => [name, flag.default]),
  ) as ValuesOf<typeof recyclerFlags>;
  const nfs = { server: 'files', path: '/a' };
  const withTemplate = (text: string) => {
    const folder = mkdtempSync(join(tmpdir(), 'recycler-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const path = join(folder, 'pod.yaml');
    writeFileSync(path, text);
    return recyclerPods({ ...defaults, 'pv-recycler-pod-template-filepath-nfs': path });
  };

  it.each([
    [{ nfs }, 300],
    [{ nfs, capacity: { storage: '100Gi' } }, 3000],
    [{ hostPath: { path: '/a' } }, 60],
  ])('for %j gets %i seconds', (spec, seconds) => {
    expect(recyclerPods(defaults)(volume('a', spec)).spec.activeDeadlineSeconds).toBe(seconds);
  });

  it('follows a template, also one saved on Windows', () => {
    const text = `\uFEFFkind: Pod\r\nmetadata: {namespace: ops}\r\nspec:\r\n  volumes: [{name: v, hostPath: {path: /any}}]\r\n  containers: [{name: c, image: mine}]\r\n`;
    const { metadata, spec } = withTemplate(text)(volume('a', { nfs }));
    expect(metadata).toMatchObject({ namespace: 'ops', name: 'recycler-for-a' });
    expect([spec.volumes, spec.containers[0]?.image]).toEqual([[{ name: 'v', nfs }], 'mine']);
  });

  it('refuses a template without a volume', () => {
    expect(() => withTemplate('spec: {containers: [{name: c}]}')).toThrow(/spec.volumes must list/);
  });
});
