import { expect, test } from 'vitest';
import { nodeMigrationState } from './nodes.js';

test.each([
  [
    'kubernetes.io/gce-pd,kubernetes.io/aws-ebs',
    [{ name: 'other' }, { name: 'ebs.csi.aws.com' }],
    'migrated',
  ],
  ['kubernetes.io/aws-ebs', [{ name: 'efs.csi.aws.com' }], 'driver-missing'],
  ['kubernetes.io/aws-ebs', null, 'driver-missing'],
  ['kubernetes.io/aws-ebs-2', [{ name: 'ebs.csi.aws.com' }], 'in-tree'],
])('a Node that migrated %s and has the drivers %j is %s', (plugins, drivers, state) => {
  const annotations = { 'storage.alpha.kubernetes.io/migrated-plugins': plugins };
  expect(nodeMigrationState({ metadata: { annotations }, spec: { drivers } })).toBe(state);
});

test('a Node without a CSINode is not taken for an in-tree one', () => {
  expect(nodeMigrationState(undefined)).toBe('unknown');
  expect(nodeMigrationState({ metadata: { name: 'old' } })).toBe('in-tree');
  expect(nodeMigrationState({})).toBe('in-tree');
});
