import { UsageError } from '@outtree/controller-framework';
import { expect, it } from 'vitest';
import { parseConversion } from './conversion-record.js';
import { restored, startingPoint } from './conversion-target.js';

const inTree = (id = 'vol-1') => ({ awsElasticBlockStore: { volumeID: `aws://eu-west-2a/${id}` } });
const CSI = { csi: { driver: 'ebs.csi.aws.com', volumeHandle: 'vol-1' } };
const CLASSED = { volumeAttributesClassName: 'fast' };
const DELETING = { deletionTimestamp: '2030-01-01T00:00:00Z' };

const manifest = (spec: object, metadata = {}) => ({ metadata: { name: 'db', ...metadata }, spec });
const live = (spec: object, metadata = {}, phase = 'Bound') => ({
  ...manifest(spec, { uid: 'u', ...metadata }),
  status: { phase },
});
const start = (volume: object | undefined, record: object | undefined, direction: string) =>
  startingPoint('db', volume as never, record as never, direction === 'roll back');

const converted = { original: manifest(inTree()) };
const OWNERS = { persistentVolumeReclaimPolicy: 'Delete', claimRef: { name: 'data' } };
const halfway = { ...converted, pending: manifest({ ...inTree(), ...OWNERS }) };
const retained = live({ ...CSI, persistentVolumeReclaimPolicy: 'Retain' }, {}, 'Available');

it.each([
  ['convert', 'an in-tree volume', live(inTree()), undefined, manifest(inTree())],
  ['convert', 'a native one', live(CSI), converted, undefined],
  ['roll back', 'a converted one', live(CSI), converted, manifest(CSI)],
  ['roll back', 'an in-tree one', live(inTree()), undefined, undefined],
  ['convert', 'one that a run has removed', undefined, halfway, halfway.pending],
  ['convert', 'one that a run is removing', live(CSI, DELETING), halfway, halfway.pending],
  ['convert', 'one that a run left at Retain', retained, halfway, manifest({ ...CSI, ...OWNERS })],
])('where to start, to %s %s', (direction, _, volume, record, from) => {
  expect(start(volume, record, direction)).toEqual(from);
});

it.each([
  ['convert', 'does not exist', undefined, undefined],
  ['convert', 'is not an EBS volume', live({ nfs: {} }), undefined],
  ['convert', 'is being deleted', live(inTree(), DELETING), undefined],
  ['convert', 'is Released', live(inTree(), {}, 'Released'), undefined],
  ['convert', 'is new', { ...live(inTree()), status: {} }, undefined],
  ['convert', 'is no longer the volume', live(inTree('vol-2')), halfway],
  ['roll back', 'was not converted', live(CSI), undefined],
  ['roll back', 'was not converted by', live(CSI), { original: manifest(inTree('vol-2')) }],
  ['roll back', 'has a VolumeAttributesClass', live({ ...CSI, ...CLASSED }), converted],
])('refuses to %s a volume that %s', (direction, problem, volume, record) => {
  expect(() => start(volume, record, direction)).toThrow(UsageError);
  expect(() => start(volume, record, direction)).toThrow(`PersistentVolume db ${problem}`);
});

it("puts the original's source, affinity and provisioner on a volume that has grown", () => {
  const PROVISIONER = 'pv.kubernetes.io/provisioned-by';
  const marks = { [PROVISIONER]: 'kubernetes.io/aws-ebs', 'kubernetes.io/createdby': 'x' };
  const source = { ...inTree(), nodeAffinity: { required: { nodeSelectorTerms: [] } } };
  const original = manifest(
    { ...source, capacity: { storage: '1Gi' } },
    { annotations: { ...marks, note: 'old' } },
  );
  const grown = { capacity: { storage: '2Gi' } };
  const current = manifest(
    { ...CSI, ...grown, nodeAffinity: {} },
    { annotations: { [PROVISIONER]: 'ebs.csi.aws.com', note: 'new' } },
  );
  expect(restored(current, original)).toStrictEqual(
    manifest({ ...source, ...grown }, { annotations: { ...marks, note: 'new' } }),
  );
});

it("finishes a conversion that was recorded with the driver's own zone key", () => {
  const zone = { key: 'topology.ebs.csi.aws.com/zone', operator: 'In', values: ['eu-west-2a'] };
  const nodeAffinity = { required: { nodeSelectorTerms: [{ matchExpressions: [zone] }] } };
  const pending = manifest({ ...CSI, ...OWNERS, nodeAffinity });
  const record = parseConversion(JSON.stringify({ version: 1, ...converted, pending }), 'here');
  for (const volume of [undefined, live({ ...retained.spec, nodeAffinity })])
    expect(start(volume, record, 'convert')).toEqual(pending);
});
