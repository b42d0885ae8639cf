import { expect, it } from 'vitest';
import { by, claim, ref, volume } from '../../../../test/volumes.js';
import {
  boundStatus,
  boundToClaim,
  boundToVolume,
  unboundStatus,
  withClaimMigration,
  withProvisioner,
  withVolumeMigration,
} from './edits.js';

const BY_BINDER = { 'pv.kubernetes.io/bound-by-controller': 'yes' };
const COMPLETED = { 'pv.kubernetes.io/bind-completed': 'yes' };
const MIGRATED_TO = 'pv.kubernetes.io/migrated-to';

it.each([
  ['free', {}, BY_BINDER],
  ['reserved', ref(), undefined],
])('binds a volume that is %s, once', (_, spec, annotations) => {
  const bound = boundToClaim(volume('a', spec), claim());
  expect(bound).toEqual(volume('a', ref('claim-uid'), { annotations }));
  expect(boundToClaim(bound, claim())).toBe(bound);
});

it.each([
  [undefined, { ...BY_BINDER, ...COMPLETED }],
  ['a', COMPLETED],
])('binds a claim that names %s, once', (volumeName, annotations) => {
  const bound = boundToVolume(claim({ volumeName }), 'a');
  expect(bound).toEqual(claim({ volumeName: 'a' }, annotations));
  expect(boundToVolume(bound, 'a')).toBe(bound);
});

it('names the provisioner in both annotations, once', () => {
  const asked = withProvisioner(claim({}, { [MIGRATED_TO]: 'stale' }), 'x.io');
  expect(asked.metadata.annotations).toStrictEqual({
    'volume.kubernetes.io/storage-provisioner': 'x.io',
    'volume.beta.kubernetes.io/storage-provisioner': 'x.io',
  });
  expect(withProvisioner(asked, 'x.io')).toBe(asked);
});

it.each([
  ['aws-ebs', 'ebs.csi.aws.com'],
  ['azure-disk', 'disk.csi.azure.com'],
  ['azure-file', 'file.csi.azure.com'],
  ['cinder', 'cinder.csi.openstack.org'],
  ['gce-pd', 'pd.csi.storage.gke.io'],
  ['portworx-volume', 'pxd.portworx.com'],
  ['vsphere-volume', 'csi.vsphere.vmware.com'],
  ['nfs', undefined],
])('hands what %s made to %s', (name, driver) => {
  const plugin = `kubernetes.io/${name}`;
  const finalizers = ['kubernetes.io/pv-controller', 'other'];
  const { metadata } = withVolumeMigration(volume('a', {}, { ...by(plugin), finalizers }));
  expect(metadata.annotations?.[MIGRATED_TO]).toBe(driver);
  expect(metadata.finalizers).toEqual(driver ? ['other'] : finalizers);
  const old = claim({}, { 'volume.beta.kubernetes.io/storage-provisioner': plugin });
  expect(withClaimMigration(old).metadata.annotations?.[MIGRATED_TO]).toBe(driver);
});

it.each([
  ['Pending', {}, '1Gi', 'gold'],
  ['Pending', { 'volume.alpha.kubernetes.io/pre-resize-capacity': '1Mi' }, '1Mi', 'gold'],
  ['Lost', {}, '1Gi', undefined],
])(
  'a %s claim takes its status from a volume with %j, and loses it again',
  (phase, annotations, storage, currentVolumeAttributesClassName) => {
    const status = boundStatus(
      claim({}, {}, { phase }),
      volume('a', { volumeAttributesClassName: 'gold' }, { annotations }),
    );
    expect(status).toEqual({
      phase: 'Bound',
      accessModes: ['ReadWriteOnce'],
      capacity: { storage },
      currentVolumeAttributesClassName,
    });
    expect(unboundStatus(claim({}, {}, status), 'Lost')).toEqual({ phase: 'Lost' });
  },
);
