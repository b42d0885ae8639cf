import { defineKind, isConditionTrue } from '@outtree/controller-framework';
import {
  CustomResourceDefinition,
  StorageVersionMigration,
} from '@outtree/controller-framework/kinds';
import { FakeClock, waitFor } from '@outtree/controller-framework/testing';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { type GatedCluster, startGatedCluster } from './gated-cluster.js';

let h: GatedCluster;
beforeAll(async () => {
  h = await startGatedCluster();
  return () => h.cluster.stop();
});

async function migrate(resource: string) {
  const { metadata } = await h.cluster.client.create(StorageVersionMigration, {
    metadata: { name: resource },
    spec: { resource: { group: 'example.com', version: 'v1', resource } },
  });
  return async (type: string) =>
    isConditionTrue(
      (await h.cluster.client.get(StorageVersionMigration, metadata))?.status.conditions,
      type,
    );
}

it('rewrites what is stored in the old version, through a failure', async () => {
  const { client, namespace } = await h.newPlace();
  const Widget = defineKind({
    apiVersion: 'example.com/v1',
    kind: 'Widget',
    plural: 'widgets',
    namespaced: true,
  });
  const schema = {
    openAPIV3Schema: { type: 'object', properties: { size: { type: 'integer' } } },
  };
  const versions = (stored: string) =>
    ['v1', 'v2'].map((name) => ({ name, served: true, storage: name === stored, schema }));
  const definition = await client.create(CustomResourceDefinition, {
    metadata: { name: 'widgets.example.com' },
    spec: {
      group: 'example.com',
      scope: 'Namespaced',
      names: { kind: 'Widget', plural: 'widgets' },
      versions: versions('v1'),
    },
  });
  const addWidget = (name: string) =>
    waitFor('a widget', () =>
      client.create(Widget, { metadata: { namespace, name }, size: 1 }).catch(() => undefined),
    );
  const [widget, probe] = [await addWidget('widget'), await addWidget('probe')];
  await client.patch(CustomResourceDefinition, definition, {
    spec: { versions: versions('v2') },
  });
  // An empty patch is stored only once the API server encodes the object differently.
  await waitFor(
    'v2 to be stored',
    async () =>
      (await client.patch(Widget, probe, {})).metadata.resourceVersion !==
      probe.metadata.resourceVersion,
  );
  let failures = 0;
  onTestFinished(
    h.proxy.intercept(({ verb, name }) =>
      verb === 'patch' && name === 'widget' && failures++ === 0 ? { status: 500 } : undefined,
    ),
  );
  h.run('svm');
  const is = await migrate('widgets');
  await expect.poll(() => is('Succeeded')).toBe(true);
  const { size, metadata } = (await client.get(Widget, widget.metadata))!;
  expect([size, failures]).toEqual([1, 2]);
  expect(metadata.resourceVersion).not.toBe(widget.metadata.resourceVersion);
});

it('fails if its resource is not served within a minute', async () => {
  const clock = new FakeClock();
  clock.advance(60_000);
  h.run('svm', [], clock);
  const is = await migrate('gadgets');
  await expect.poll(() => is('Failed')).toBe(true);
});
