import { beforeEach, expect, it, onTestFinished } from 'vitest';
import { defineController, defineKind, reconcile, type Setup } from '../src/index.js';
import type { SetupResult } from '../src/index.js';
import { ConfigMap, CustomResourceDefinition } from '../src/kinds/index.js';
import { borrowCluster, runControllers, type TestCluster, waitFor } from '../src/testing/index.js';
import type { Widget } from './widgets.js';

const VERSIONS = ['v1', 'v1beta1'];
const inVersion = (version: string) =>
  defineKind<Widget>({
    apiVersion: `example.org/${version}`,
    kind: 'Gadget',
    plural: 'gadgets',
    namespaced: true,
  });
const Gadget = defineKind<Widget>({
  ...inVersion('v1'),
  apiVersions: VERSIONS.map((version) => `example.org/${version}`),
});

let cluster: TestCluster;
let namespace: string;
beforeEach(async () => {
  cluster = await borrowCluster();
  namespace = await cluster.createNamespace();
  return () => cluster.stop();
});

async function serveOnly(served: string) {
  const schema = {
    openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
  };
  await cluster.client.apply(
    CustomResourceDefinition,
    {
      metadata: { name: 'gadgets.example.org' },
      spec: {
        group: 'example.org',
        scope: 'Namespaced',
        names: { kind: 'Gadget', plural: 'gadgets' },
        versions: VERSIONS.map((name) => {
          return { name, served: name === served, storage: name === 'v1', schema };
        }),
      },
    },
    { fieldManager: 'test' },
  );
  const kind = inVersion(served);
  await waitFor(served, () => cluster.client.list(kind).catch(() => undefined));
  return kind;
}

function run(setup: (setup: Setup) => SetupResult) {
  const running = runControllers(cluster, [defineController({ name: 'subject', setup })]);
  onTestFinished(async () => expect(await running.stop()).toBe(0));
}

it('reads and writes a kind in the version that is served, also when that changes', async () => {
  const beta = await serveOnly('v1beta1');
  const first = { namespace, name: 'first' };
  await cluster.client.create(beta, { metadata: first, spec: {} });
  run(({ cache }) => {
    const gadgets = cache.of(Gadget, { namespace });
    return reconcile(gadgets).with(async (gadget, { client }) => {
      const { apiVersion } = gadget;
      if (gadget.metadata.name !== first.name || gadget.spec?.seenAs === apiVersion) return;
      const metadata = { namespace, name: apiVersion.split('/')[1] ?? '' };
      if (!(await client.get(Gadget, metadata))) await client.create(Gadget, { metadata });
      await client.update(Gadget, { ...gadget, spec: { seenAs: apiVersion } });
    });
  });
  const seenIn = (kind: typeof beta) => async () =>
    (await cluster.client.get(kind, first))?.spec?.seenAs;
  await expect.poll(seenIn(beta)).toBe('example.org/v1beta1');

  const stable = await serveOnly('v1');
  await expect.poll(seenIn(stable)).toBe('example.org/v1');
  const names = (await cluster.client.list(stable, { namespace })).map(
    (each) => each.metadata.name,
  );
  expect(names).toEqual(['first', 'v1', 'v1beta1']);
});

it('runs without a kind that it only wants if it is served, and takes that up when it comes', async () => {
  const metadata = { namespace, name: 'count' };
  await cluster.client.create(ConfigMap, { metadata });
  run(({ cache }) => {
    const gadgets = cache.of(Gadget, { namespace, ifServed: true });
    return reconcile(cache.of(ConfigMap, { namespace }))
      .watches(gadgets, () => [`${namespace}/count`])
      .with(async (map, { client }) => {
        const count = gadgets.synced ? String(gadgets.size) : 'unknown';
        if (map.data?.count !== count) await client.patch(ConfigMap, map, { data: { count } });
      });
  });
  const count = async () => (await cluster.client.get(ConfigMap, metadata))?.data?.count;
  await expect.poll(count).toBe('unknown');
  await cluster.client.create(await serveOnly('v1'), { metadata });
  await expect.poll(count).toBe('1');
});
