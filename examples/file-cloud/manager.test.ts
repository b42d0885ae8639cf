import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { type CloudController, cloudControllerManager } from '@outtree/ccm';
import { type ProviderDefinition, Taints } from '@outtree/cloud-provider-api';
import { defineController, reconcile } from '@outtree/controller-framework';
import { Node, Service } from '@outtree/controller-framework/kinds';
import { Kubelets, runControllers, startCluster } from '@outtree/controller-framework/testing';
import { expect, it, onTestFinished } from 'vitest';
import { fileCloud } from './provider.js';

const ownIpam: CloudController = defineController({
  name: 'file-cloud-ipam',
  setup: ({ cache }) =>
    reconcile(cache.of(Node)).with(async (node, { client }) => {
      if (!node.spec.podCIDR) await client.patch(Node, node, { spec: { podCIDR: '10.1.7.0/24' } });
    }),
});

const withIpam: ProviderDefinition<CloudController> = {
  ...fileCloud,
  create: async (environment, call) => ({
    ...(await fileCloud.create(environment, call)),
    initialize: (host) => host.startController(ownIpam),
  }),
};

it('runs as a controller manager, beside a controller that the provider starts', async () => {
  const cluster = await startCluster();
  onTestFinished(() => cluster.stop());
  const config = join(cluster.folder, 'cloud.json');
  copyFileSync(new URL('cloud.json', import.meta.url), config);
  const program = cloudControllerManager({
    name: 'file-ccm',
    version: '1.0.0',
    providers: [withIpam],
  });
  runControllers(cluster, program, {
    args: [
      '--cloud-provider=file-cloud',
      `--cloud-config=${config}`,
      '--cluster-cidr=10.1.0.0/16',
      '--file-cloud-domain=lb.test',
    ],
  });

  await new Kubelets(cluster).addNode('node-1', {
    taints: [{ key: Taints.uninitialized, effect: 'NoSchedule' }],
  });
  const service = await cluster.client.create(Service, {
    metadata: { namespace: 'default', name: 'web' },
    spec: { type: 'LoadBalancer', ports: [{ port: 80 }] },
  });

  await expect
    .poll(async () => (await cluster.client.get(Node, { name: 'node-1' }))?.spec)
    .toMatchObject({ providerID: 'file-cloud://node-1', podCIDR: '10.1.7.0/24' });
  await expect
    .poll(() => cluster.kubectl('get', 'node/node-1', '--output=yaml'))
    .toContain('RouteCreated');
  await expect
    .poll(() => cluster.kubectl('get', 'service/web'))
    .toContain(`${service.metadata.uid}.lb.test`);
});
