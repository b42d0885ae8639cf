import { defineKind, isDeleting, type Kind } from '@outtree/controller-framework';
import { CustomResourceDefinition, Pod, Secret } from '@outtree/controller-framework/kinds';
import { FakeClock, waitFor } from '@outtree/controller-framework/testing';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { StorageVersionMigration } from '../../src/kinds.js';
import { cluster, proxy, startKcm, useCluster } from '../cluster.js';
import { serveAsCustom } from './newer-kinds.js';

useCluster();

/** A clock that skips each wait of a few seconds. */
function hurried() {
  const clock = new FakeClock();
  const timer = setInterval(() => clock.advance(500), 50);
  onTestFinished(() => clearInterval(timer));
  return clock;
}

it("1.32 does not hold a namespace's other objects until its pods are gone", async () => {
  const { client } = cluster;
  const namespace = await cluster.createNamespace();
  const metadata = { namespace, name: 'one' };
  await client.create(Secret, { metadata });
  const spec = { nodeName: 'node', containers: [{ name: 'app', image: 'app' }] };
  await client.create(Pod, { metadata, spec });
  await cluster.kubectl('delete', 'namespace', namespace, '--wait=false');
  await startKcm(['--controllers=namespace', '--emulated-version=1.32'], hurried());
  await expect.poll(() => client.get(Secret, metadata)).toBeUndefined();
  await expect
    .poll(async () => (await client.list(Pod, { namespace })).map(isDeleting))
    .toEqual([true]);
});

describe('a migration on 1.37', () => {
  let Migration: Kind<StorageVersionMigration>;
  beforeAll(async () => {
    Migration = await serveAsCustom(cluster, StorageVersionMigration, 'v1');
  });

  /** One object that is stored in v1, of a kind that is now stored in v2. */
  async function addOutdated(plural: string) {
    const { client } = cluster;
    const kind = defineKind({
      apiVersion: 'a.example/v1',
      kind: plural.toUpperCase(),
      plural,
      namespaced: false,
    });
    const schema = { openAPIV3Schema: { type: 'object' } };
    const versions = (stored: string) =>
      ['v1', 'v2'].map((name) => ({ name, served: true, storage: name === stored, schema }));
    const names = { kind: kind.kind, plural, singular: `one-${plural}` };
    const definition = await client.create(CustomResourceDefinition, {
      metadata: { name: `${plural}.a.example` },
      spec: { group: 'a.example', scope: 'Cluster', names, versions: versions('v1') },
    });
    const add = (name: string) =>
      waitFor(name, () => client.create(kind, { metadata: { name } }).catch(() => undefined));
    const [object, probe] = [await add('old'), await add('probe')];
    await client.patch(CustomResourceDefinition, definition, {
      spec: { versions: versions('v2') },
    });
    const isRewritten = (before: typeof object, after?: typeof object) =>
      before.metadata.resourceVersion !== after?.metadata.resourceVersion;
    await waitFor('v2 to be stored', async () =>
      isRewritten(probe, await client.patch(kind, probe, {})),
    );
    await client.create(Migration, {
      metadata: { name: plural },
      spec: { resource: { group: 'a.example', resource: plural } },
    });
    const conditions = async () =>
      (await client.get(Migration, { name: plural }))?.status?.conditions;
    const state = async () => ({
      phases: (await conditions())
        ?.filter(({ status }) => status === 'True')
        .map(({ type }) => type),
      stored: (await client.get(CustomResourceDefinition, definition.metadata))?.status
        .storedVersions,
      isRewritten: isRewritten(object, await client.get(kind, object.metadata)),
    });
    return { definition, conditions, state };
  }

  const start = () => startKcm(['--controllers=svm', '--emulated-version=1.37'], hurried());
  function failRewrites(resource: string, status: number) {
    const cancel = proxy.intercept((request) =>
      request.verb === 'patch' && request.resource === resource ? { status } : undefined,
    );
    onTestFinished(cancel);
    return cancel;
  }

  it('shows its progress, resumes after a failure, and trims the stored versions', async () => {
    const { conditions, state } = await addOutdated('widgets');
    const mend = failRewrites('widgets', 500);
    await start();
    const message: unknown = expect.stringContaining('2 of 2');
    await expect.poll(conditions).toMatchObject([{ type: 'Running', status: 'True', message }]);
    mend();
    await expect.poll(state).toEqual({ phases: ['Succeeded'], stored: ['v2'], isRewritten: true });
  });

  it('leaves them if the definition changes meanwhile, or an object is refused', async () => {
    const [edited, refused] = await Promise.all([addOutdated('gadgets'), addOutdated('gizmos')]);
    const mend = failRewrites('gadgets', 500);
    failRewrites('gizmos', 403);
    await start();
    await expect.poll(edited.conditions).toMatchObject([{ type: 'Running' }]);
    const edit = { spec: { names: { shortNames: ['gd'] } } };
    await cluster.client.patch(CustomResourceDefinition, edited.definition, edit);
    mend();
    const stored = ['v1', 'v2'];
    await expect.poll(edited.state).toEqual({ phases: ['Succeeded'], stored, isRewritten: true });
    await expect.poll(refused.state).toEqual({ phases: ['Failed'], stored, isRewritten: false });
  });
});
