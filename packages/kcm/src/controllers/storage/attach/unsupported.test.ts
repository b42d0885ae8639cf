import { expect, it } from 'vitest';
import { podWith } from '../../../../test/samples.js';
import type { PodView } from '../../../views/pods.js';
import { unsupportedVolumes } from './unsupported.js';

const empty = { get: () => undefined };
const noticesOf = (spec: object, phase = 'Pending') =>
  unsupportedVolumes(podWith({ nodeName: 'a', ...spec }, { phase }) as unknown as PodView, {
    claims: empty,
    volumes: empty,
  });

it.each([
  ['is on EBS', { awsElasticBlockStore: { volumeID: 'vol-1' } }, undefined],
  [
    'has a typo',
    { awsElasticBlockStore: { volumeID: 'aws://zone/disk-1' } },
    /data has a malformed volumeID/,
  ],
  ["is another cloud's", { gcePersistentDisk: { pdName: 'a' } }, /data .* pd.csi.storage.gke.io/],
  ['is a file share', { azureFile: {} }, undefined],
  ['is on Portworx', { portworxVolume: {} }, undefined],
  ['is local', { emptyDir: {} }, undefined],
])('what a pod is told of a volume that %s', (_, source, problem) => {
  const notices = noticesOf({ volumes: [{ name: 'data', ...source }] });
  expect(notices.map(({ reason, message }) => [reason, message])).toEqual(
    problem ? [['FailedAttachVolume', expect.stringMatching(problem)]] : [],
  );
});

const GCE = { name: 'gce', gcePersistentDisk: { pdName: 'a' } };

it.each([
  [
    'waits for two such volumes',
    { volumes: [GCE, { name: 'local', emptyDir: {} }, GCE] },
    'Pending',
    2,
  ],
  ['has no volumes', {}, 'Pending', 0],
  ['has no Node yet', { volumes: [GCE], nodeName: undefined }, 'Pending', 0],
  ['already runs', { volumes: [GCE] }, 'Running', 0],
])('how much a pod that %s is told', (_, spec, phase, count) => {
  expect(noticesOf(spec, phase)).toHaveLength(count);
});
