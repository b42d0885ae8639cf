import { controlledBy } from '@outtree/controller-framework';
import { expect, it } from 'vitest';
import { sample } from '../../../../test/samples.js';
import { cacheOf } from '../../../../test/stores.js';
import { Owners } from './owners.js';

const under = (owner?: object) => ({ ownerReferences: owner && [controlledBy(owner)] });
const workload = (kind: string, name: string, replicas?: number, owner?: object) => {
  const apiVersion = kind === 'ReplicationController' ? 'v1' : 'apps/v1';
  return sample(name, under(owner), { apiVersion, kind, spec: { replicas } });
};
const web = workload('Deployment', 'web', 10);
const [older, newer] = ['older', 'newer'].map((name) => workload('ReplicaSet', name, 6, web));
const alone = workload('ReplicaSet', 'alone', 2);
const stray = workload('ReplicaSet', 'stray', 3, workload('Deployment', 'gone', 99));
const database = workload('StatefulSet', 'database', 5, web);
const legacy = workload('ReplicationController', 'legacy', 7);
const huge = workload('ReplicaSet', 'huge', 2 ** 31 - 1);
const custom = workload('Custom', 'custom', 20);
const idle = { ...workload('Custom', 'idle'), spec: undefined };
const managed = workload('ReplicaSet', 'managed', 4, custom);
const earlier = { ...alone, metadata: { ...alone.metadata, uid: 'earlier' } };

/** The total for one pod of each owner, and then each scale that was read. */
async function totalOf(owners: (object | undefined)[]) {
  const read: string[] = [];
  const scaleOf = (_context: unknown, namespace: string, { name }: { name: string }) => {
    read.push(`${namespace}/${name}`);
    return Promise.resolve({ scale: { custom, idle, alone }[name] });
  };
  const cache = cacheOf(web, older, newer, alone, stray, database, legacy, managed, huge);
  const pods = owners.map((owner) => sample('pod', under(owner)));
  return [await new Owners(cache, { scaleOf }).totalScale(pods, {}), ...read];
}

it.each([
  ['nobody', [undefined], [0]],
  ['one ReplicaSet', [alone, alone], [2]],
  ['two ReplicaSets of a rollout', [older, newer], [10]],
  ['a ReplicaSet under its former group', [{ ...older, apiVersion: 'extensions/v1beta1' }], [10]],
  ['a ReplicaSet whose Deployment is gone', [stray], [3]],
  ['a ReplicaSet of a custom resource', [managed], [4]],
  ['a StatefulSet, whoever owns that', [database], [5]],
  ['more than a status can hold', [huge, alone], [2 ** 31 - 1]],
  ['several kinds', [legacy, undefined, newer], [17]],
  ['a custom resource', [custom, custom, alone], [22, 'default/custom']],
  ['a custom resource that is scaled to zero', [idle], [0, 'default/idle']],
])('the wanted number for pods of %s', async (_, owners, result) => {
  expect(await totalOf(owners)).toEqual(result);
});

it('a namesake does not stand in for an owner that is gone', async () => {
  await expect(totalOf([earlier])).rejects.toThrow('ReplicaSet that owned pod pod is gone');
});
