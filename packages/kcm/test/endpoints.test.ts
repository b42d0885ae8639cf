import { Endpoints, Service } from '@outtree/controller-framework/kinds';
import { runControllers, startCluster } from '@outtree/controller-framework/testing';
import { expect, it, onTestFinished } from 'vitest';
import { kcm } from '../src/index.js';

it('deletes the Endpoints of a Service that is gone, but no lock and none that awaits its Service', async () => {
  const cluster = await startCluster();
  onTestFinished(() => cluster.stop());
  const { client } = cluster;
  const namespace = await cluster.createNamespace();
  const names = async () =>
    (await client.list(Endpoints, { namespace })).map(({ metadata }) => metadata.name);
  const annotations = { 'control-plane.alpha.kubernetes.io/leader': '{}' };
  await client.create(Endpoints, { metadata: { namespace, name: 'lock', annotations } });
  await client.create(Endpoints, { metadata: { namespace, name: 'left-over' } });
  runControllers(cluster, kcm, { args: ['--controllers=endpoint'] });
  await expect.poll(names).toEqual(['lock']);

  await client.create(Endpoints, { metadata: { namespace, name: 'early' } });
  const service = await client.create(Service, {
    metadata: { namespace, name: 'web' },
    spec: { selector: { app: 'web' }, ports: [{ port: 80 }] },
  });
  await expect.poll(names).toEqual(['early', 'lock', 'web']);
  await client.delete(Service, service);
  await expect.poll(names).toEqual(['early', 'lock']);
});
