import { expect, it } from 'vitest';
import { podWith } from '../../../../test/samples.js';
import type { PodView } from '../../../views/pods.js';
import { unsupportedVolumes } from './unsupported.js';

it.each([
  ['is on EBS', { awsElasticBlockStore: { volumeID: 'vol-1' } }, undefined],
  ['has a typo', { awsElasticBlockStore: { volumeID: 'aws://zone/disk-1' } }, /malformed volumeID/],
  ["is another cloud's", { gcePersistentDisk: { pdName: 'a' } }, /pd.csi.storage.gke.io/],
  ['is a file share', { azureFile: {} }, undefined],
  ['is on Portworx', { portworxVolume: {} }, undefined],
  ['is local', { emptyDir: {} }, undefined],
])('what a pod is told of a volume that %s', (_, source, problem) => {
  const pod = podWith({ volumes: [{ name: 'data', ...source }] }) as unknown as PodView;
  const empty = { get: () => undefined };
  const notices = unsupportedVolumes(pod, { claims: empty, volumes: empty });
  expect(notices.map(({ reason, message }) => [reason, message])).toEqual(
    problem ? [['FailedAttachVolume', expect.stringMatching(problem)]] : [],
  );
});
