import { describe, expect, it } from 'vitest';
import { samplePod } from '../../../../test/samples.js';
import { set } from '../../../../test/workloads/stateful-sets.js';
import { retentionOf } from './retention.js';

const SET = {
  apiVersion: 'apps/v1',
  kind: 'StatefulSet',
  name: 'web',
  uid: 'set',
  controller: true,
};
const POD = { apiVersion: 'v1', kind: 'Pod', name: 'web-1', uid: 'web-1', controller: true };
const BACKUP = { apiVersion: 'example.com/v1', kind: 'Backup', name: 'b', uid: 'backup' };
const policy = (whenDeleted: string, whenScaled: string) => ({ whenDeleted, whenScaled });
const [KEEP, WITH_SET, WITH_POD, BOTH] = [
  policy('Retain', 'Retain'),
  policy('Delete', 'Retain'),
  policy('Retain', 'Delete'),
  policy('Delete', 'Delete'),
];

/** For the claim of web-1, which one replica leaves out and two include. */
function retention(
  rule: object | undefined,
  replicas: number,
  ownerReferences?: object[],
  hasPod = true,
) {
  const owner = set({ replicas, persistentVolumeClaimRetentionPolicy: rule });
  const pod = hasPod ? samplePod('web-1') : undefined;
  return retentionOf({ set: owner, ordinal: 1, pod }, { metadata: { ownerReferences } });
}

describe("a claim's owners", () => {
  it.each([
    ['gain the set', WITH_SET, 1, [BACKUP], ['backup', 'set']],
    ['gain the pod that is scaled away', WITH_POD, 1, undefined, ['web-1']],
    ['trade the set for that pod', BOTH, 1, [SET], ['web-1']],
    ['trade back when it is wanted again', BOTH, 2, [POD], ['set']],
    ['lose a pod that is wanted again', WITH_POD, 2, [POD], []],
    ['lose the set under Retain', KEEP, 1, [SET, BACKUP], ['backup']],
    ['lose the set without a policy', undefined, 1, [SET], []],
    ['get the set as their controller', WITH_SET, 2, [{ ...SET, controller: undefined }], ['set']],
    ['stay when they are right', BOTH, 2, [SET], undefined],
  ])('%s', (_, rule, replicas, before, after) => {
    const { owners, conflict } = retention(rule, replicas, before);
    expect(owners?.map(({ uid }) => uid)).toEqual(after);
    expect(conflict).toBe(false);
  });

  it('cannot gain a pod that is gone', () => {
    expect(retention(WITH_POD, 1, [], false).owners).toBeUndefined();
  });

  it.each([
    { ...SET, apiVersion: 'example.com/v1' },
    { ...SET, kind: 'Deployment' },
    { ...SET, name: 'other' },
    { ...POD, apiVersion: 'example.com/v1' },
    { ...POD, kind: 'Service' },
    { ...POD, name: 'web-2' },
  ])('lose ours if $apiVersion $kind $name controls the claim', (reference) => {
    const foreign = { ...reference, uid: 'foreign' };
    const before = [BACKUP, foreign, { ...SET, controller: false }];
    const results = [WITH_SET, WITH_POD, KEEP].map((rule) => retention(rule, 1, before));
    expect(results).toEqual(
      [true, true, false].map((conflict) => ({ conflict, owners: [BACKUP, foreign] })),
    );
  });

  it.each([
    ['set', BOTH, [SET], false],
    ['pod', WITH_POD, [POD], true],
    ['set and pod', WITH_POD, [SET, POD], true],
    ['pod, under Retain', WITH_SET, [POD], false],
  ])('stay if they name an earlier %s', (_, rule, references, doomed) => {
    const earlier = references.map((reference) => ({ ...reference, uid: 'earlier' }));
    expect(retention(rule, 2, earlier)).toEqual({ doomed });
    expect(retention(rule, 2, earlier, false)).toEqual({ doomed });
  });
});
