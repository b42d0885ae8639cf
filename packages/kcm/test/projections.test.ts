import {
  type Cache,
  defineController,
  type Kind,
  type KubeObject,
  keyOf,
  reconcileKeys,
  type Store,
  stringifyJson,
} from '@outtree/controller-framework';
import { Node, Pod } from '@outtree/controller-framework/kinds';
import { type Message, nodeMessage, reading } from '@outtree/controller-framework/protobuf';
import { runControllers, waitFor } from '@outtree/controller-framework/testing';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { nodesIn } from '../src/views/nodes.js';
import { podMessage } from '../src/views/pod-message.js';
import { podsIn } from '../src/views/pods.js';
import { arbitraryOf } from './api-samples.js';
import { cluster, useCluster } from './cluster.js';
import { echoingCache } from './samples.js';

useCluster();

const SAMPLES = 40;

/** The API server validates nothing that it finds in etcd, and reads JSON there too. */
async function store(folder: string, object: KubeObject) {
  const key = btoa(`/registry/${folder}/${keyOf(object)}`);
  const value = Buffer.from(stringifyJson(object)).toString('base64');
  const body = JSON.stringify({ key, value });
  expect((await fetch(`${cluster.etcdUrl}/v3/kv/put`, { method: 'POST', body })).ok).toBe(true);
}

function follow(kind: Kind, project: (object: never) => object) {
  let objects: Store<KubeObject> | undefined;
  const follower = defineController({
    name: 'follower',
    setup({ cache }) {
      objects = cache.of(kind as Kind<never>, { project });
      return reconcileKeys().withKey(() => undefined);
    },
  });
  const running = runControllers(cluster, [follower]);
  onTestFinished(() => running.stop().then(() => undefined));
  return waitFor('the store', () => objects?.synced && objects);
}

it.each<[string, Kind, Message<unknown>, (cache: Cache) => unknown]>([
  ['pods', Pod, podMessage, podsIn],
  ['minions', Node, nodeMessage, nodesIn],
])('projects any of the %s alike from protobuf and JSON', async (folder, kind, message, open) => {
  const { project } = open(echoingCache as Cache) as { project: (object: unknown) => object };
  // All that the message reads, beside what kcm keeps of it.
  const both = reading(message, (read) => ({
    isFromJson: Object.getPrototypeOf(read) === Object.prototype,
    read: { ...(read as object), apiVersion: undefined, kind: undefined },
    kept: project(read),
  }));
  const watched = await follow(kind, both);
  const samples = fc.sample(await arbitraryOf(cluster.client, kind.kind), {
    seed: 1,
    numRuns: SAMPLES,
  });
  // Each comes three times, because a part that repeats is not decoded again.
  for (const [number, sample] of samples.flatMap((each) => [each, each, each]).entries()) {
    const identity = { name: `n-${1000 + number}`, namespace: kind.namespaced ? 'default' : '' };
    const metadata = { ...sample.metadata, ...identity };
    await store(folder, { ...sample, apiVersion: 'v1', kind: kind.kind, metadata } as KubeObject);
  }
  await expect.poll(() => watched.size).toBe(3 * SAMPLES);
  const listed = await follow(kind, both);

  for (const whole of await cluster.client.list(kind)) {
    const fromJson = both(whole);
    const { metadata } = { ...whole, ...fromJson.read };
    const expected = {
      ...fromJson,
      isFromJson: false,
      apiVersion: 'v1',
      kind: kind.kind,
      metadata,
    };
    expect(fromJson.isFromJson).toBe(true);
    for (const objects of [watched, listed]) expect(objects.get(whole.metadata)).toEqual(expected);
  }
});
