import { expect, test } from 'vitest';
import { sourceToCsi, sourceToInTree } from './sources.js';

const ebs = { volumeID: 'vol-1' };
const csi = { driver: 'ebs.csi.aws.com', volumeHandle: 'vol-1' };

test.each([
  [undefined, {}],
  ['0', {}],
  ['+12', { partition: 12 }],
])('reads the partition %j, and leaves out empty values', (partition, fields) => {
  const volumeAttributes = partition === undefined ? undefined : { partition };
  const source = { ...csi, fsType: '', readOnly: false, volumeAttributes };
  expect(sourceToInTree(source, 'csi')).toStrictEqual({ ...ebs, ...fields });
});

test.each<[object, string]>([
  [{ fsType: 1 }, 'source.fsType: '],
  [{ readOnly: 'true' }, 'source.readOnly: '],
  [{ volumeID: '', volumeHandle: '' }, 'non-empty'],
  [{ partition: -1, volumeAttributes: { partition: '-1' } }, 'whole number'],
])('refuses %j in either direction', (fields, message) => {
  expect(() => sourceToCsi({ ...ebs, ...fields }, 'source')).toThrow(message);
  expect(() => sourceToInTree({ ...csi, ...fields }, 'source')).toThrow(message);
});
