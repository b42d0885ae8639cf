import { describe, expect, it } from 'vitest';
import { DELETING, podWith, sample } from '../../../../test/samples.js';
import { projectPod } from '../../../views/pods.js';
import { retirementOf } from './retirement.js';

const account = (...names: string[]) =>
  sample('a', {}, { secrets: names.map((name) => ({ name })) });
const using = (spec: object) => ({ pods: () => [podWith(), podWith(spec)].map(projectPod) });

describe('a generated token on 15 June, with a period of ten days', () => {
  const decide = (metadata = {}, use = {}) =>
    retirementOf(sample('token', metadata), {
      account: account('other', 'token'),
      pods: () => [],
      trackedSince: '2020-01-01',
      periodMs: 10 * 86_400_000,
      now: Date.parse('2030-06-15T00:00:00Z'),
      ...use,
    });
  const labelled = (label: string, day: string) => ({
    labels: { [`kubernetes.io/legacy-token-${label}`]: day },
  });

  it.each([
    ['last-used', '2030-06-05', 'keep'],
    ['last-used', '2030-06-04', 'invalidate'],
    ['last-used', '', 'keep'],
    ['last-used', '2020', 'keep'],
    ['invalid-since', '2030-06-05', 'keep'],
    ['invalid-since', '2030-06-04', 'delete'],
    ['invalid-since', '2020', 'invalidate'],
  ])('with %s "%s": %s', (label, day, expected) => {
    expect(decide(labelled(label, day))).toBe(expected);
  });

  it.each([
    ['is new', { creationTimestamp: '2030-06-05T00:00:00Z' }, {}],
    ['is being deleted', DELETING, {}],
    [
      'was tracked for less than a period',
      labelled('last-used', '2020-01-01'),
      { trackedSince: '2030-06-05' },
    ],
    ['is not tracked', {}, { trackedSince: undefined }],
    ['was made by hand', {}, { account: account('other') }],
    ['has an account without Secrets', {}, { account: sample('a') }],
    ['has no account', {}, { account: undefined }],
    ['is of an earlier account', { annotations: { 'kubernetes.io/service-account.uid': 'b' } }, {}],
  ])('stays if it %s', (_, metadata, use) => {
    expect(decide(metadata, use)).toBe('keep');
  });

  it.each(
    [
      (name: string) => ({ imagePullSecrets: [{ name }] }),
      (name: string) => ({
        containers: [{ env: [{}, { valueFrom: {} }], envFrom: [{}, { secretRef: { name } }] }],
      }),
      (name: string) => ({ initContainers: [{ envFrom: [{ secretRef: { name } }] }] }),
      (name: string) => ({
        ephemeralContainers: [{ env: [{ valueFrom: { secretKeyRef: { name } } }] }],
      }),
      (name: string) => ({ volumes: [{ secret: { secretName: name } }] }),
      (name: string) => ({ volumes: [{ azureFile: { secretName: name } }] }),
      (name: string) => ({ volumes: [{ csi: {} }, { csi: { nodePublishSecretRef: { name } } }] }),
      (name: string) => ({ volumes: [{ projected: { sources: [{}, { secret: { name } }] } }] }),
      ...['cephfs', 'cinder', 'flexVolume', 'iscsi', 'rbd', 'scaleIO', 'storageos'].map(
        (plugin) => (name: string) => ({
          volumes: [{ [plugin]: {} }, { [plugin]: { secretRef: { name } } }],
        }),
      ),
    ].map((spec) => [spec('token'), spec('other')]),
  )('stays for a pod with %j', (spec, unrelated) => {
    expect(decide({}, using(spec))).toBe('keep');
    expect(decide({}, using(unrelated))).toBe('invalidate');
  });
});
