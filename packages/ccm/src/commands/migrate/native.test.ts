import { expect, it } from 'vitest';
import { asManifest, nativeVolume } from './native.js';

const PROVISIONER = 'pv.kubernetes.io/provisioned-by';
const PROTECTION = 'kubernetes.io/pv-protection';
const IN_TREE = {
  annotations: {
    'pv.kubernetes.io/migrated-to': 'ebs.csi.aws.com',
    'kubernetes.io/createdby': 'x',
    'kubectl.kubernetes.io/last-applied-configuration': '{}',
  },
  finalizers: ['kubernetes.io/pv-controller'],
};
const by = (provisioner: string) => ({ annotations: { [PROVISIONER]: provisioner } });

it.each([
  ['nothing', {}, {}],
  ['only what describes the in-tree object', IN_TREE, {}],
  ['the in-tree provisioner', by('kubernetes.io/aws-ebs'), by('ebs.csi.aws.com')],
  ['another provisioner', by('example.com'), by('example.com')],
  ['another finalizer', { finalizers: [PROTECTION] }, { finalizers: [PROTECTION] }],
])('the native metadata of a volume with %s', (_, given, kept) => {
  const spec = { awsElasticBlockStore: { volumeID: 'vol-1' } };
  const { metadata } = nativeVolume({ metadata: { name: 'db', ...given }, spec });
  expect(metadata).toStrictEqual({ name: 'db', ...kept });
});

it.each([
  'uid',
  'resourceVersion',
  'creationTimestamp',
  'generation',
  'managedFields',
  'selfLink',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
])('leaves the status and %s out of a manifest', (field) => {
  const object = { metadata: { name: 'db', [field]: '1' }, spec: {}, status: {} };
  expect(asManifest(object)).toEqual({ metadata: { name: 'db' }, spec: {} });
});
