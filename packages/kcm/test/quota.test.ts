import { ResourceQuota } from '@outtree/controller-framework/kinds';
import { expect, it } from 'vitest';
import { cluster, startKcm, useCluster } from './cluster.js';

useCluster();

it('restores the limits in a forged status at the next full count', async () => {
  const { client } = cluster;
  const metadata = { namespace: await cluster.createNamespace(), name: 'compute' };
  const hard = { cpu: '1', memory: '1Gi' };
  const quota = await client.create(ResourceQuota, { metadata, spec: { hard } });
  const status = async () => (await client.get(ResourceQuota, metadata))?.status;
  const counted = { hard, used: { cpu: '0', memory: '0' } };
  await startKcm(['--controllers=resourcequota', '--resource-quota-sync-period=1s']);
  await expect.poll(status).toEqual(counted);

  const forged = { status: { hard: { cpu: '2', memory: '2Gi' } } };
  const patched = await client.patch(ResourceQuota, quota, forged, { subresource: 'status' });
  expect(patched).toMatchObject(forged);
  await expect.poll(status).toEqual(counted);
});
