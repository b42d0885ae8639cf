import { Deployment, Pod, Service } from '@outtree/controller-framework/kinds';
import { runOperator, startCluster, waitFor } from '@outtree/controller-framework/testing';
import { workloads } from '@outtree/kcm/testing';
import { expect, it, onTestFinished } from 'vitest';
import { operator, Website } from './operator.js';

it('serves a Website for as long as it exists', { timeout: 180_000 }, async () => {
  const cluster = await startCluster({ with: [workloads] });
  onTestFinished(() => cluster.stop());
  const { client } = cluster;
  await runOperator(cluster, operator);

  const metadata = { namespace: 'default', name: 'blog' };
  const site = await client.create(Website, { metadata, spec: { image: 'nginx', replicas: 2 } });
  await cluster.kubectl('wait', 'website/blog', '--for=condition=Ready', '--timeout=1m');
  expect(await cluster.kubectl('get', 'websites')).toMatch(/blog +nginx +2 +True/);
  expect((await client.get(Service, metadata))?.spec.selector).toEqual({ website: 'blog' });

  await client.delete(Website, site);
  await waitFor('the pods to go', async () => (await client.list(Pod)).length === 0);
  expect(await client.get(Deployment, metadata)).toBeUndefined();
});
