import { controlledBy, type StringMap } from '@outtree/controller-framework';
import { Pod, ResourceQuota } from '@outtree/controller-framework/kinds';
import { beforeEach, expect, it } from 'vitest';
import { DeviceClass, ResourceClaim } from '../../src/kinds.js';
import { cluster, runKcm, unserve, useOwnCluster } from './own-cluster.js';

const QUOTA = ['--controllers=resourcequota'];

useOwnCluster('--feature-gates=DRAExtendedResource=true');

let namespace: string;
beforeEach(async () => {
  namespace = await cluster.createNamespace();
});

const asking = (name: string, limits: StringMap) => ({ name, image: 'app', resources: { limits } });
const addPod = (spec: Pod['spec']) =>
  cluster.client.create(Pod, { metadata: { namespace, name: 'pod' }, spec });
const addClaim = (name: string, count: number, metadata = {}) =>
  cluster.client.create(ResourceClaim, {
    metadata: { namespace, name, ...metadata },
    spec: {
      devices: { requests: [{ name: 'gpu', exactly: { deviceClassName: namespace, count } }] },
    },
  });

/** Resolves to a function that reads the amounts, in the order of their names. */
async function addQuota(names: string[], scopes?: string[]) {
  const hard = Object.fromEntries(names.map((name) => [name, '99']));
  const metadata = { namespace, name: 'quota' };
  await cluster.client.create(ResourceQuota, { metadata, spec: { hard, scopes } });
  return async () => {
    const used = (await cluster.client.get(ResourceQuota, metadata))?.status.used;
    return names.map((name) => used?.[name]);
  };
}

it("1.36 charges claims to their class's extended resource, but no pod's request twice", async () => {
  const { client } = cluster;
  const pod = await addPod({ containers: [asking('main', { 'a.io/gpu': '2' })] });
  const ofPod = {
    annotations: { 'resource.kubernetes.io/extended-resource-claim': 'true' },
    ownerReferences: [controlledBy(pod)],
  };
  await addClaim('first', 1, ofPod);
  await addClaim('named', 2, ofPod);
  const requestMappings = [{ containerName: 'main', resourceName: 'a.io/gpu', requestName: 'gpu' }];
  const status = { extendedResourceClaimStatus: { resourceClaimName: 'named', requestMappings } };
  await client.patch(Pod, pod, { status }, { subresource: 'status' });
  const plain = await addClaim('plain', 10);
  const used = await addQuota([
    'requests.a.io/gpu',
    `requests.deviceclass.resource.kubernetes.io/${namespace}`,
  ]);
  runKcm('1.36', QUOTA);
  await expect.poll(used).toEqual(['2', '0']);

  await client.create(DeviceClass, {
    metadata: { name: namespace },
    spec: { extendedResourceName: 'a.io/gpu' },
  });
  await expect.poll(used).toEqual(['13', '13']);
  await client.delete(ResourceClaim, plain);
  await expect.poll(used).toEqual(['3', '3']);
});

it.each(['1.33', '1.37'])('%s counts pods where devices are not served', async (release) => {
  unserve('/apis/resource.k8s.io/');
  await addPod({ containers: [asking('main', { 'b.io/gpu': '2' })] });
  const used = await addQuota(['pods', 'requests.b.io/gpu']);
  runKcm(release, QUOTA);
  await expect.poll(used).toEqual(['1', '2']);
});

it.each([
  ['1.32', '4'],
  ['1.36', '6'],
  ['1.37', '5'],
])('%s charges a pod that moves CPU between its containers %s', async (release, cpu) => {
  const pod = await addPod({ containers: [asking('a', { cpu: '1' }), asking('b', { cpu: '3' })] });
  const containerStatuses = [asking('a', { cpu: '3' }), asking('b', { cpu: '2' })];
  await cluster.client.strategicPatch(
    Pod,
    pod,
    { status: { containerStatuses } },
    { subresource: 'status' },
  );
  const used = await addQuota(['limits.cpu']);
  runKcm(release, QUOTA);
  await expect.poll(used).toEqual([cpu]);
});

it.each([
  ['1.36', '1'],
  ['1.37', '0'],
])('%s counts a pod with empty resources of its own as %s BestEffort', async (release, pods) => {
  await addPod({ resources: {}, containers: [asking('a', { cpu: '1' })] });
  const used = await addQuota(['pods'], ['BestEffort']);
  runKcm(release, QUOTA);
  await expect.poll(used).toEqual([pods]);
});
