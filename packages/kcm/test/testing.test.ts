import { controlledBy } from '@outtree/controller-framework';
import {
  ConfigMap,
  Deployment,
  Namespace,
  Pod,
  ServiceAccount,
} from '@outtree/controller-framework/kinds';
import { borrowCluster, waitFor } from '@outtree/controller-framework/testing';
import { expect, it, onTestFinished } from 'vitest';
import { workloads } from '../src/testing.js';

it('gives a test cluster ready Deployments, garbage collection and namespace deletion', async () => {
  const cluster = await borrowCluster({ with: [workloads] });
  onTestFinished(() => cluster.stop());
  const { client } = cluster;
  const namespace = await cluster.createNamespace();
  await waitFor('its account', () => client.get(ServiceAccount, { namespace, name: 'default' }));

  const owner = await client.create(ConfigMap, { metadata: { namespace, name: 'owner' } });
  const labels = { app: 'web' };
  const deploy = (name: string, ...ownerReferences: ReturnType<typeof controlledBy>[]) =>
    client.create(Deployment, {
      metadata: { namespace, name, ownerReferences },
      spec: {
        replicas: 2,
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: { containers: [{ name: 'web', image: 'web' }] } },
      },
    });
  const { metadata } = await deploy('owned', controlledBy(owner));
  await expect
    .poll(async () => (await client.get(Deployment, metadata))?.status.readyReplicas)
    .toBe(2);

  await client.delete(ConfigMap, owner);
  await expect.poll(() => client.list(Pod, { namespace })).toEqual([]);

  await deploy('left');
  await client.delete(Namespace, (await client.get(Namespace, { name: namespace }))!);
  await expect.poll(() => client.get(Namespace, { name: namespace })).toBeUndefined();
});
