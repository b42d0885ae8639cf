import { InvalidRequestError } from '@outtree/cloud-provider-api';
import { expect, test } from 'vitest';
import { checkSize, volumeSettings } from './parameters.js';

test.each<[Record<string, string>, number, object]>([
  [{}, 1, { VolumeType: 'gp2' }],
  [{ fsType: 'xfs', Zones: 'a', 'csi.storage.k8s.io/fstype': 'xfs' }, 1, { VolumeType: 'gp2' }],
  [{ TYPE: ' GP3 ', throughput: '250' }, 1, { VolumeType: 'gp3', Throughput: 250 }],
  [{ type: 'io2', iops: '700' }, 10, { VolumeType: 'io2', Iops: 700 }],
  [{ type: 'io1', iopsPerGB: '10' }, 50, { VolumeType: 'io1', Iops: 500 }],
  [{ type: 'io1', iopsPerGB: '10' }, 4, { VolumeType: 'io1', Iops: 100 }],
  [{ type: 'io1', iopsPerGB: '50' }, 2000, { VolumeType: 'io1', Iops: 64_000 }],
  [
    { type: 'io1', iopsPerGB: '10', allowautoiopspergbincrease: 'false' },
    4,
    { VolumeType: 'io1', Iops: 40 },
  ],
  [{ type: 'gp3', iopsPerGB: '10' }, 4, { VolumeType: 'gp3', Iops: 3000 }],
  [{ type: 'io2', iopsPerGB: '500' }, 1000, { VolumeType: 'io2', Iops: 256_000 }],
  [{ type: 'st1', zone: 'a', iops: ' ' }, 1, { VolumeType: 'st1' }],
  [{ type: 'sc1', encrypted: '1' }, 1, { VolumeType: 'sc1', Encrypted: true }],
  [{ type: 'standard', encrypted: 'f' }, 1, { VolumeType: 'standard', Encrypted: false }],
  [{ iopsPerGB: '10' }, 50, { VolumeType: 'gp2' }],
  [{ encrypted: 'True', kmsKeyId: '' }, 1, { VolumeType: 'gp2', Encrypted: true }],
  [{ kmsKeyId: 'alias/a' }, 1, { VolumeType: 'gp2', Encrypted: true, KmsKeyId: 'alias/a' }],
])('reads %j for %i GiB', (parameters, sizeGiB, settings) => {
  expect(volumeSettings(parameters, sizeGiB)).toEqual(settings);
});

test.each<[Record<string, string>, string]>([
  [{ type: 'ssd' }, 'parameter type is "ssd"; give one of gp2, gp3'],
  [{ encrypt: 'true' }, 'unknown parameter "encrypt"; known: type'],
  [{ encrypted: 'yes' }, 'parameter encrypted is "yes"; give true or false'],
  [{ encrypted: '10' }, 'parameter encrypted is "10"'],
  [{ zoneType: 'a' }, 'unknown parameter "zoneType"'],
  [{ ozone: 'a' }, 'unknown parameter "ozone"'],
  [{ iops: '0' }, 'parameter iops is "0"'],
  [{ iops: '1e3' }, 'parameter iops is "1e3"; give a whole number'],
  [{ iops: '100', iopsPerGB: '3' }, 'either iops or iopsPerGB'],
  [{ type: 'gp2', Type: 'gp3' }, 'parameter type is given twice'],
])('refuses %j', (parameters, message) => {
  expect(() => volumeSettings(parameters, 1)).toThrow(InvalidRequestError);
  expect(() => volumeSettings(parameters, 1)).toThrow(message);
});

test('takes only a whole size from 1 GiB', () => {
  expect(() => checkSize(1)).not.toThrow();
  for (const size of [0, -1, 1.5, NaN]) expect(() => checkSize(size)).toThrow(InvalidRequestError);
});
