import { expect, it } from 'vitest';
import { podWith, sample } from '../../../test/samples.js';
import { claimKeysOf } from './claims.js';
import { csiIdOf, diskNameOf, disksOf, inlineDiskNamesOf } from './disks.js';
import { driverForSource } from './migrated-plugins.js';

const csi = { driver: 'x.io', volumeHandle: 'a^b' };
const EBS = { awsElasticBlockStore: { volumeID: 'aws://us-east-1a/vol-1' } };
const EBS_NAME = 'kubernetes.io/csi/ebs.csi.aws.com^vol-1';

it.each([
  [{ csi }, 'kubernetes.io/csi/x.io^a^b', { driver: 'x.io', handle: 'a^b' }],
  [EBS, EBS_NAME, { driver: 'ebs.csi.aws.com', handle: 'vol-1' }],
  [
    { iscsi: { targetPortal: 'host', iqn: 'a^b', lun: 1 } },
    'kubernetes.io/iscsi/host:a^b:1',
    undefined,
  ],
  [{ fc: { targetWWNs: ['a', 'b'], lun: 1 } }, 'kubernetes.io/fc/[a b]:1', undefined],
  [{ fc: { wwids: ['a', 'b'] } }, 'kubernetes.io/fc/[a b]', undefined],
  [{ awsElasticBlockStore: { volumeID: 'aws://zone/snap-1' } }, undefined, undefined],
  [{ nfs: {} }, undefined, undefined],
])('kubelets know %j as %s', (source, name, id) => {
  expect(diskNameOf(source)).toBe(name);
  expect(csiIdOf(name ?? '')).toEqual(id);
});

const pod = podWith({
  volumes: [{ name: 'token' }, { name: 'data', persistentVolumeClaim: { claimName: 'data' } }],
});

it.each([
  ['is bound', 'Bound', 'data', ['ReadWriteOnce'], false],
  ['is shared', 'Bound', 'data', ['ReadWriteOnce', 'ReadOnlyMany'], true],
  ['is pending', 'Pending', 'data', [], undefined],
  ["names another's volume", 'Bound', 'other', [], undefined],
])('the disk behind a claim that %s', (_, phase, uid, accessModes, isMultiNode) => {
  const stores = {
    claims: new Map([
      ['default/data', sample('data', {}, { spec: { volumeName: 'pv' }, status: { phase } })],
    ]),
    volumes: new Map([['pv', sample('pv', {}, { spec: { csi, accessModes, claimRef: { uid } } })]]),
  };
  const disk = {
    name: diskNameOf({ csi }),
    title: 'pv',
    isMultiNode,
    source: { persistentVolumeName: 'pv' },
  };
  expect(disksOf(pod, stores)).toEqual(isMultiNode === undefined ? [] : [disk]);
  expect(claimKeysOf(pod)).toEqual(['default/data']);
});

it('attaches an inline EBS volume to one Node, and an inline CSI volume to none', () => {
  const inline = podWith({
    volumes: [
      { name: 'disk', ...EBS },
      { name: 'driver', csi },
    ],
  });
  expect(inlineDiskNamesOf(inline)).toEqual([EBS_NAME]);
  expect(disksOf(inline, {})).toMatchObject([
    {
      name: EBS_NAME,
      title: 'disk',
      isMultiNode: false,
      source: { inlineVolumeSpec: { csi: { volumeHandle: 'vol-1' } } },
    },
  ]);
});

it.each([
  ['awsElasticBlockStore', 'ebs.csi.aws.com'],
  ['azureDisk', 'disk.csi.azure.com'],
  ['azureFile', 'file.csi.azure.com'],
  ['cinder', 'cinder.csi.openstack.org'],
  ['gcePersistentDisk', 'pd.csi.storage.gke.io'],
  ['portworxVolume', 'pxd.portworx.com'],
  ['vsphereVolume', 'csi.vsphere.vmware.com'],
  ['nfs', undefined],
])('a volume with %s is served by %s', (field, driver) => {
  expect(driverForSource({ [field]: {} })).toBe(driver);
});
