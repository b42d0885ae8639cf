import { expect, test } from 'vitest';
import { CSI_ZONE_KEY, storageClassToCsi } from './index.js';

const provisioner = 'kubernetes.io/aws-ebs';
const inZones = (key: string, ...values: string[]) => ({
  matchLabelExpressions: [{ key, values }],
});

test.each<[Record<string, string>, object]>([
  [
    { type: 'gp2', FsType: 'xfs', kmsKeyId: 'k' },
    { type: 'gp2', 'csi.storage.k8s.io/fstype': 'xfs', kmsKeyId: 'k' },
  ],
  [{ fsType: 'xfs', 'csi.storage.k8s.io/fstype': 'xfs' }, { 'csi.storage.k8s.io/fstype': 'xfs' }],
  [
    { type: 'io1', iopsPerGB: '10' },
    { type: 'io1', iopsPerGB: '10', allowautoiopspergbincrease: 'true' },
  ],
  [
    { iopsPerGB: '10', allowAutoIOPSPerGBIncrease: 'false' },
    { iopsPerGB: '10', allowAutoIOPSPerGBIncrease: 'false' },
  ],
  [{ ['__proto__']: 'a' }, { ['__proto__']: 'a' }],
])('translates the parameters %j', (parameters, expected) => {
  const rest = { provisioner, metadata: { name: 'fast' }, reclaimPolicy: 'Retain' };
  expect(storageClassToCsi({ ...rest, parameters })).toEqual({ ...rest, parameters: expected });
});

test('adds nothing to a bare class', () => {
  expect(storageClassToCsi({ provisioner })).toStrictEqual({ provisioner });
});

test.each<[Record<string, string>, string[]]>([
  [{ Zone: 'us-east-1a' }, ['us-east-1a']],
  [{ zones: 'us-east-1b, us-east-1a,us-east-1b,' }, ['us-east-1b', 'us-east-1a']],
])('turns %j into an allowed topology', (parameters, zones) => {
  expect(storageClassToCsi({ provisioner, parameters, allowedTopologies: [] })).toEqual({
    provisioner,
    parameters: {},
    allowedTopologies: [inZones(CSI_ZONE_KEY, ...zones)],
  });
});

test('renames only the zone keys of allowed topologies', () => {
  const allowedTopologies = [
    inZones('topology.kubernetes.io/zone', 'a'),
    inZones('failure-domain.beta.kubernetes.io/zone', 'b'),
    inZones('topology.kubernetes.io/region', 'c'),
  ];
  expect(storageClassToCsi({ provisioner, allowedTopologies }).allowedTopologies).toEqual([
    inZones(CSI_ZONE_KEY, 'a'),
    inZones(CSI_ZONE_KEY, 'b'),
    inZones('topology.kubernetes.io/region', 'c'),
  ]);
});

test.each<[object, string]>([
  [{ provisioner: 'ebs.csi.aws.com' }, 'provisioner: is not kubernetes.io/aws-ebs'],
  [{ parameters: { zone: 'a', zones: 'b' } }, 'parameters[zones]: conflicts with parameters[zone]'],
  [
    { parameters: { zone: 'a' }, allowedTopologies: [inZones('k', 'v')] },
    'parameters[zone]: conflicts with allowedTopologies',
  ],
  [
    { parameters: { fsType: 'xfs', fstype: 'ext4' } },
    'parameters[fstype]: conflicts with parameters[fsType]',
  ],
  [{ parameters: { zones: ' , ' } }, 'parameters[zones]: names no zone'],
  [{ parameters: { encrypted: true } }, 'parameters[encrypted]: must be a string'],
  [{ allowedTopologies: [{ matchLabelExpressions: [{ key: 'k' }] }] }, 'values: is required'],
  [{ allowedTopologies: {} }, 'allowedTopologies: must be a list'],
])('refuses %j', (fields, message) => {
  expect(() => storageClassToCsi({ provisioner, ...fields })).toThrow(message);
});
