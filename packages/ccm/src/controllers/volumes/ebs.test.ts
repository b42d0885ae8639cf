import { UsageError } from '@outtree/controller-framework';
import { expect, it } from 'vitest';
import type { Cloud } from '../../cloud.js';
import { ebsIdOf, volumesOf } from './ebs.js';

it.each([
  ['in-tree', { awsElasticBlockStore: { volumeID: 'aws://z/vol-1' } }, 'aws://z/vol-1'],
  ["the EBS driver's", { csi: { driver: 'ebs.csi.aws.com', volumeHandle: 'vol-1' } }, 'vol-1'],
  ["another driver's", { csi: { driver: 'efs.csi.aws.com', volumeHandle: 'fs-1' } }, undefined],
])('the EBS ID of a volume that is %s', (_, spec, id) => {
  expect(ebsIdOf(spec)).toBe(id);
});

it('refuses a provider without volumes', () => {
  const cloud = (provider: object) => ({ name: 'x', provider }) as Cloud;
  const volumes = {};
  expect(volumesOf(cloud({ volumes }))).toBe(volumes);
  expect(() => volumesOf(cloud({}))).toThrow(UsageError);
});
