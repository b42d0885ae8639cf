import { fileURLToPath } from 'node:url';
import { defineProgram, planCommand } from '@outtree/controller-framework';
import { Deployment } from '@outtree/controller-framework/kinds';
import { runControllers, startCluster, waitFor } from '@outtree/controller-framework/testing';
import { expect, it, onTestFinished } from 'vitest';
import { websiteController } from './controller.js';
import { Website } from './website.js';

it('runs a Deployment for as long as its Website exists', { timeout: 180_000 }, async () => {
  const cluster = await startCluster();
  onTestFinished(() => cluster.stop());
  const { client } = cluster;
  await cluster.kubectl('apply', '-f', fileURLToPath(new URL('crd.yaml', import.meta.url)));
  await waitFor('the new kind', () => client.list(Website).catch(() => undefined));
  const metadata = { namespace: 'default', name: 'blog' };
  const site = await client.create(Website, { metadata, spec: { image: 'nginx', replicas: 2 } });
  const controllers = [websiteController];
  const program = defineProgram({
    name: 'a',
    version: '0',
    summary: '',
    controllers,
    commands: [planCommand],
  });
  const plan = runControllers(cluster, program, { args: ['plan'] });
  expect([await plan.exited, plan.stdout()]).toEqual([
    2,
    expect.stringContaining('create Deployment default/blog'),
  ]);

  runControllers(cluster, controllers);
  const deployment = await waitFor('the Deployment', () => client.get(Deployment, metadata));
  expect(deployment.spec.replicas).toBe(2);

  await client.patch(
    Deployment,
    deployment,
    { status: { replicas: 2, readyReplicas: 2 } },
    { subresource: 'status' },
  );
  await waitFor(
    'the status',
    async () => (await client.get(Website, metadata))?.status?.readyReplicas === 2,
  );

  await client.delete(Website, site);
  await waitFor('the Website to go', async () => !(await client.get(Website, metadata)));
  expect(await client.get(Deployment, metadata)).toBeUndefined();
});
