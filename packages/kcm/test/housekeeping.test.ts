import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  controlledBy,
  defineKind,
  findCondition,
  type KubeObject,
} from '@outtree/controller-framework';
import {
  ConfigMap,
  CustomResourceDefinition,
  Lease,
  Namespace,
  Secret,
} from '@outtree/controller-framework/kinds';
import { FakeClock, isWrite, waitFor } from '@outtree/controller-framework/testing';
import { beforeEach, expect, it, onTestFinished } from 'vitest';
import { APIService } from '../src/controllers/housekeeping/served-kinds.js';
import { cluster, proxy, startKcm, useCluster } from './cluster.js';

const AGGREGATED = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';

useCluster();

let namespace: string;
beforeEach(async () => {
  namespace = await cluster.createNamespace();
  proxy.requests.length = 0;
});

const run = (controllers = 'garbagecollector', clock?: FakeClock) =>
  startKcm([`--controllers=${controllers}`], clock);

const addMap = (name: string, owner?: KubeObject, place = namespace) =>
  cluster.client.create(ConfigMap, {
    metadata: { namespace: place, name, ownerReferences: owner && [controlledBy(owner)] },
  });
const maps = async (place = namespace) =>
  (await cluster.client.list(ConfigMap, { namespace: place })).map(({ metadata }) => metadata.name);
const ownersOf = async (name: string) => {
  const map = await cluster.client.get(ConfigMap, { namespace, name });
  return map && (map.metadata.ownerReferences ?? []);
};
const untilWatched = (resource: string) =>
  expect
    .poll(() =>
      proxy.requests.some((request) => request.verb === 'watch' && request.resource === resource),
    )
    .toBe(true);

/** An API whose Service does not exist. */
function addDeadApi() {
  const spec = {
    group: 'dead.example.com',
    version: 'v1',
    groupPriorityMinimum: 1,
    versionPriority: 1,
    service: { namespace: 'default', name: 'absent' },
  };
  return cluster.client.create(APIService, { metadata: { name: 'v1.dead.example.com' }, spec });
}

it.each(['aaa', 'zzz'])(
  'keeps the valid child of an owner that a child in namespace %s wrongly names',
  async (prefix) => {
    const elsewhere = await cluster.createNamespace(prefix);
    const owner = await addMap('owner');
    await addMap('valid', owner);
    await addMap('invalid', owner, elsewhere);
    await run();
    await expect.poll(() => maps(elsewhere)).toEqual([]);
    await expect
      .poll(() => cluster.kubectl('get', 'events', '-n', elsewhere))
      .toContain('OwnerRefInvalidNamespace');
    expect(await maps()).toEqual(['owner', 'valid']);
  },
);

it('collects nothing whose owner the cache has yet to show, or that cannot be read', async () => {
  await run();
  await untilWatched('secrets');
  onTestFinished(proxy.holdWatches('secrets'));
  const failures = [{ status: 500 }, { status: 404 }];
  onTestFinished(
    proxy.intercept(({ verb, resource }) =>
      verb === 'get' && resource === 'secrets' ? failures.shift() : undefined,
    ),
  );
  await addMap(
    'child',
    await cluster.client.create(Secret, { metadata: { namespace, name: 'unseen' } }),
  );
  await expect
    .poll(() =>
      proxy.requests.filter(({ verb, resource }) => verb === 'get' && resource === 'secrets'),
    )
    .toHaveLength(3);
  await sleep(300);
  expect(await maps()).toEqual(['child']);
});

it('orphans a dependent that the cache has yet to show', async () => {
  const owner = await cluster.client.create(Secret, { metadata: { namespace, name: 'owner' } });
  await run();
  await untilWatched('configmaps');
  const release = proxy.holdWatches('configmaps');
  await addMap('late', owner);
  proxy.requests.length = 0;
  await cluster.client.delete(Secret, owner, { propagationPolicy: 'Orphan' });
  await expect.poll(() => cluster.client.list(Secret, { namespace })).toEqual([]);
  release();
  await expect.poll(() => ownersOf('late')).toEqual([]);
  expect(
    proxy.requests.filter(({ verb, resource }) => verb === 'list' && resource === 'configmaps'),
  ).toEqual([]);
});

it.each(['Orphan', 'Foreground'] as const)(
  'holds an owner under %s deletion while the API of its dependent is down',
  async (propagationPolicy) => {
    const owner = await addMap('owner');
    const metadata = { namespace, name: 'dependent', ownerReferences: [controlledBy(owner)] };
    await cluster.client.create(Lease, { metadata });
    await run();
    await untilWatched('leases');

    // What the API server shows of an aggregated API whose backend is down.
    const group = {
      metadata: { name: Lease.group },
      versions: [{ version: 'v1', freshness: 'Stale' }],
    };
    const groups = (await cluster.client.getPath('/apis', { accept: AGGREGATED })) as {
      items: (typeof group)[];
    };
    const items = groups.items.map((each) => (each.metadata.name === Lease.group ? group : each));
    const recover = proxy.intercept(({ url, resource }) => {
      if (url.pathname === '/apis') return { json: { ...groups, items } };
      return resource === 'leases' ? { status: 503 } : undefined;
    });
    onTestFinished(recover);
    const rediscover = async () => {
      const count = () => proxy.requests.filter(({ url }) => url.pathname === '/apis').length;
      const before = count();
      await cluster.kubectl('annotate', 'apiservice', 'v1.apps', `nudge=${before}`, '--overwrite');
      await expect.poll(count).toBeGreaterThan(before);
    };
    await rediscover();
    await rediscover();

    await cluster.client.delete(ConfigMap, owner, { propagationPolicy });
    await expect
      .poll(() => proxy.requests.some((each) => each.name === 'dependent' && isWrite(each)))
      .toBe(true);
    expect(await maps()).toEqual(['owner']);
    recover();
    await expect.poll(maps).toEqual([]);
    const left = await cluster.client.list(Lease, { namespace });
    expect(left.map((lease) => lease.metadata.ownerReferences)).toEqual(
      propagationPolicy === 'Orphan' ? [undefined] : [],
    );
  },
);

it('waits no longer than 30 s from its start for a list that hangs', async () => {
  onTestFinished(proxy.intercept(({ resource }) => (resource === 'leases' ? 'hang' : undefined)));
  const [gone, owner] = [await addMap('gone'), await addMap('owner')];
  await addMap('of-the-gone', gone);
  await addMap('orphan', owner);
  await cluster.client.delete(ConfigMap, owner, { propagationPolicy: 'Orphan' });
  await cluster.client.delete(ConfigMap, gone);
  const clock = new FakeClock();
  await startKcm(['--controllers=garbagecollector', '--concurrent-gc-syncs=1'], clock);
  await expect.poll(maps).toEqual(['orphan', 'owner']);
  clock.advance(30_000);
  await expect.poll(maps).toEqual(['orphan']);
  expect(await ownersOf('orphan')).toEqual([]);
});

it("reads only one of an object's many living owners when another has gone", async () => {
  const owners = await Promise.all(
    Array.from({ length: 20 }, (_, number) => addMap(`owner-${number}`)),
  );
  const ownerReferences = owners.map((owner) => ({ ...controlledBy(owner), controller: false }));
  await cluster.client.create(ConfigMap, { metadata: { namespace, name: 'a', ownerReferences } });
  await cluster.client.delete(ConfigMap, owners[19]!);
  await run();
  await expect.poll(() => ownersOf('a')).toHaveLength(19);
  const reads = proxy.requests.filter(
    (each) => each.verb === 'get' && each.namespace === namespace,
  );
  expect(reads.map(({ name }) => name)).toEqual(['owner-0', 'owner-19']);
});

it('empties a namespace behind a proxy that gives only plain discovery', async () => {
  await cluster.client.create(Secret, { metadata: { namespace, name: 'stored' } });
  onTestFinished(
    proxy.intercept(async ({ url: { pathname } }) =>
      ['/api', '/apis'].includes(pathname)
        ? { json: await cluster.client.getPath(pathname) }
        : undefined,
    ),
  );
  await run('namespace');
  await cluster.kubectl('delete', 'namespace', namespace);
  expect(await cluster.client.list(Secret, { namespace })).toEqual([]);
});

it('empties a namespace past a dead API, names it, and finishes once it is removed', async () => {
  const dead = await addDeadApi();
  await addMap('reachable');
  await run('namespace');
  await cluster.kubectl('delete', 'namespace', namespace, '--wait=false');
  const failure = async () =>
    findCondition(
      (await cluster.client.get(Namespace, { name: namespace }))?.status.conditions,
      'NamespaceDeletionDiscoveryFailure',
    );
  await expect.poll(failure).toMatchObject({
    status: 'True',
    message: expect.stringContaining('dead.example.com/v1') as string,
  });
  expect(await maps()).toEqual([]);
  await cluster.client.delete(APIService, dead);
  await expect.poll(() => cluster.client.get(Namespace, { name: namespace })).toBeUndefined();
});

it('collects past a dead API and a dead conversion webhook, and spares what their kinds own', async () => {
  const { client } = cluster;
  const webhook = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  await once(webhook, 'listening');
  onTestFinished(() => void webhook.close());
  const version = (name: string, storage: boolean) => ({
    name,
    served: true,
    storage,
    schema: { openAPIV3Schema: { type: 'object' } },
  });
  const definition = await client.create(CustomResourceDefinition, {
    metadata: { name: 'relics.example.com' },
    spec: {
      group: 'example.com',
      scope: 'Namespaced',
      names: { kind: 'Relic', plural: 'relics' },
      versions: [version('v1', true), version('v2', false)],
    },
  });
  const Relic = defineKind({
    apiVersion: 'example.com/v2',
    kind: 'Relic',
    plural: 'relics',
    namespaced: true,
  });
  await addMap(
    'of-a-relic',
    await waitFor('a relic', () =>
      client.create(Relic, { metadata: { namespace, name: 'old' } }).catch(() => undefined),
    ),
  );
  const clientConfig = { url: `https://127.0.0.1:${(webhook.address() as AddressInfo).port}/` };
  await client.patch(CustomResourceDefinition, definition, {
    spec: {
      conversion: {
        strategy: 'Webhook',
        webhook: { clientConfig, conversionReviewVersions: ['v1'] },
      },
    },
  });
  await addDeadApi();
  const [gone, foreground] = [await addMap('gone'), await addMap('foreground')];
  await addMap('of-the-gone', gone);
  await addMap('of-the-foreground', foreground);
  await client.delete(ConfigMap, gone);
  await client.delete(ConfigMap, foreground, { propagationPolicy: 'Foreground' });

  const clock = new FakeClock();
  const running = await run('garbagecollector', clock);
  await expect.poll(() => running.output()).toMatch(/Cannot watch.*relics/);
  await expect.poll(() => maps()).toEqual(['foreground', 'of-a-relic']);
  clock.advance(30_000);
  await expect.poll(() => maps()).toEqual(['of-a-relic']);
});
