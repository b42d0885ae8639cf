import { beforeAll, expect, it } from 'vitest';
import { z } from 'zod';
import { defineResource } from '../src/index.js';
import { CustomResourceDefinition } from '../src/kinds/index.js';
import { borrowCluster, type TestCluster, waitFor } from '../src/testing/index.js';

const Website = defineResource({
  group: 'example.com',
  kind: 'Website',
  versions: {
    v1: {
      spec: z.object({ image: z.string(), replicas: z.int().min(0).default(1) }),
      status: z.object({ replicas: z.int() }),
    },
  },
});

let cluster: TestCluster;

beforeAll(async () => {
  cluster = await borrowCluster();
  await cluster.client.create(CustomResourceDefinition, Website.crd);
  await waitFor('websites to be served', () => cluster.client.list(Website).catch(() => undefined));
  return () => cluster.stop();
});

it('sets the defaults', async () => {
  const metadata = { namespace: await cluster.createNamespace(), name: 'blog' };
  const site = await cluster.client.create(Website, { metadata, spec: { image: 'nginx' } });
  expect(site.spec.replicas.toFixed()).toBe('1');
  expect(await Website.validate(site)).toEqual([]);
});
