import { setTimeout as sleep } from 'node:timers/promises';
import { controlledBy, findCondition, type KubeObject } from '@outtree/controller-framework';
import { ConfigMap, Namespace, ResourceQuota, Secret } from '@outtree/controller-framework/kinds';
import {
  type ApiProxy,
  startApiProxy,
  startCluster,
  startProcess,
  type TestCluster,
} from '@outtree/controller-framework/testing';
import { beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { KCM_USER, kcmCommand } from '../src/managers.js';
import {
  type AggregatedApi,
  ALL_VERBS,
  API_VERSION,
  startAggregatedApi,
  type Stored,
} from './aggregated-api.js';

const GC = 'garbage-collector-controller';

let cluster: TestCluster;
let proxy: ApiProxy;
let namespace: string;
beforeAll(async () => {
  cluster = await startCluster();
  proxy = await startApiProxy(cluster);
  return () => cluster.stop();
});
beforeEach(async () => {
  namespace = await cluster.createNamespace();
});

const addOwner = (name: string) => cluster.client.create(Secret, { metadata: { namespace, name } });
const owners = async () =>
  (await cluster.client.list(Secret, { namespace })).map(({ metadata }) => metadata.name);
const addMap = (name: string, owner: KubeObject) =>
  cluster.client.create(ConfigMap, {
    metadata: { namespace, name, ownerReferences: [controlledBy(owner)] },
  });
const orphan = (owner: KubeObject) =>
  cluster.client.delete(Secret, owner, { propagationPolicy: 'Orphan' });
/** How many owners each object has, by its name. */
const ownerCounts = (objects: readonly Pick<Stored, 'metadata'>[]) =>
  Object.fromEntries(
    objects.map(({ metadata }) => [metadata.name, metadata.ownerReferences?.length ?? 0]),
  );
const maps = async () => ownerCounts(await cluster.client.list(ConfigMap, { namespace }));
const oddObject = (kind: string, name: string, owner?: KubeObject, more = {}): Stored => ({
  kind,
  namespace,
  metadata: { name, ...{ namespace, ...more }, ownerReferences: owner && [controlledBy(owner)] },
});

async function addApi(verbs: Record<string, string[]>, initial?: Partial<AggregatedApi>) {
  const api = await startAggregatedApi(cluster, verbs, initial);
  onTestFinished(() => api.stop());
  return api;
}

describe.each(['upstream', 'ours'] as const)('%s', (implementation) => {
  const isOurs = implementation === 'ours';

  async function start(controllers: string) {
    const { program, args } = await kcmCommand(implementation, cluster, [
      `--kubeconfig=${proxy.kubeconfigFor(KCM_USER)}`,
      '--leader-elect=false',
      '--kube-api-qps=500',
      `--controllers=${controllers}`,
    ]);
    const manager = startProcess(program, args);
    onTestFinished(() => manager.stop().then(() => undefined));
    return manager;
  }

  /** Resolves once the collector has seen all the ConfigMaps so far. */
  async function untilCollecting() {
    const owner = await addOwner('probe');
    await addMap('probe', owner);
    await cluster.client.delete(Secret, owner);
    await expect.poll(maps).not.toHaveProperty('probe');
  }

  async function startCollector() {
    const manager = await start(GC);
    await untilCollecting();
    return manager;
  }

  it('empties namespaces of an odd API, and holds those that it cannot see to be empty', async () => {
    const cases: Record<string, [Partial<Stored>, Record<string, number>, string]> = {
      // The object, the refusals, and what becomes of the namespace and the object.
      'no-uid': [{}, { deletecollection: 405 }, 'gone empty'],
      'no-namespace': [{ metadata: { name: 'a' } }, { deletecollection: 404 }, 'gone empty'],
      'odd-name': [{ metadata: { name: 'a/b' } }, {}, 'gone empty'],
      'no-list-verb': [{ kind: 'Unlisted' }, {}, 'gone empty'],
      'only-delete-verb': [{ kind: 'Bare' }, {}, 'gone stored'],
      'no-delete-verb': [{ kind: 'Fixed' }, {}, 'gone stored'],
      'list-405': [{}, { list: 405 }, 'gone empty'],
      'list-404': [{}, { list: 404 }, 'gone empty'],
      'delete-405': [{}, { delete: 405 }, 'gone empty'],
      'delete-404': [{}, { delete: 404 }, 'gone empty'],
      'all-405': [{}, { list: 405, delete: 405, deletecollection: 405 }, 'gone stored'],
      'all-404': [{}, { list: 404, delete: 404, deletecollection: 404 }, 'gone stored'],
      'deletes-405': [{}, { delete: 405, deletecollection: 405 }, 'held stored'],
      'list-503': [{}, { list: 503, deletecollection: 405 }, 'held stored'],
      'list-403': [{}, { list: 403, deletecollection: 403 }, 'held stored'],
      'list-405-then-500': [{}, { list: 405, deletecollection: 500 }, 'held stored'],
      'first-list-404': [{}, { deletecollection: 405 }, 'gone empty'],
    };
    const prefix = `${implementation}-`;
    const names = Object.keys(cases);
    const firstList = [404];
    const api = await addApi(
      {
        Widget: ALL_VERBS,
        Unlisted: ['delete', 'deletecollection'],
        Bare: ['delete'],
        Fixed: ['list'],
      },
      {
        objects: names.map((name) => {
          const metadata = { name: 'a', namespace: prefix + name };
          return { kind: 'Widget', namespace: prefix + name, metadata, ...cases[name]?.[0] };
        }),
        refusal(verb, place, kind) {
          if (kind !== 'Widget') return undefined;
          if (verb === 'list' && place.endsWith('first-list-404')) return firstList.pop();
          return cases[place.slice(prefix.length)]?.[1][verb];
        },
      },
    );
    await api.until('up');
    for (const name of names) {
      const made = await cluster.client.create(Namespace, { metadata: { name: prefix + name } });
      await cluster.client.delete(Namespace, made);
    }
    await start('namespace-controller');

    const outcomeOf = async (name: string) => {
      const live = await cluster.client.get(Namespace, { name: prefix + name });
      const isHeld = ['NamespaceDeletionContentFailure', 'NamespaceContentRemaining'].some(
        (type) => findCondition(live?.status.conditions, type)?.status === 'True',
      );
      const stored = api.objects.some((each) => each.namespace === prefix + name);
      return `${name}: ${live ? (isHeld ? 'held' : 'waiting') : 'gone'} ${stored ? 'stored' : 'empty'}`;
    };
    await expect
      .poll(() => Promise.all(names.map(outcomeOf)), { interval: 1000 })
      .toEqual(names.map((name) => `${name}: ${cases[name]?.[2]}`));
  });

  it('collects and counts objects without UID or version, and spares what they own', async () => {
    const [gone, orphaning] = [await addOwner('gone'), await addOwner('orphaning')];
    // Upstream takes all objects without a UID for one, so only ours gets several.
    const uid = (value: string) => (isOurs ? {} : { uid: value });
    const metadata = { name: 'parent', uid: '', ...uid('2') };
    const parent = { apiVersion: API_VERSION, kind: 'Gadget', metadata } as KubeObject;
    const objects = [
      oddObject('Widget', 'collected', gone),
      oddObject('Gadget', 'orphaned', orphaning, uid('1')),
      oddObject('Gadget', 'parent', undefined, uid('2')),
      oddObject('Gadget', 'child', parent, uid('3')),
    ];
    const api = await addApi({ Widget: ALL_VERBS, Gadget: ALL_VERBS }, { objects });
    await api.until('up');
    const hard = { 'count/widgets.odd.example.com': '9', 'count/gadgets.odd.example.com': '9' };
    const quota = await cluster.client.create(ResourceQuota, {
      metadata: { namespace, name: 'odd' },
      spec: { hard },
    });
    const used = async () => {
      const { status } = (await cluster.client.get(ResourceQuota, quota.metadata))!;
      return Object.keys(hard).map((name) => status.used?.[name]);
    };
    await start(`${GC},resourcequota-controller`);
    await expect.poll(used).toEqual(['1', '3']);
    await untilCollecting();
    await cluster.client.delete(Secret, gone);
    await orphan(orphaning);
    await expect.poll(owners).toEqual([]);
    await expect.poll(() => ownerCounts(api.objects)).toEqual({ orphaned: 0, parent: 0, child: 1 });
    await expect.poll(used).toEqual(['0', '3']);
  });

  it.each([false, true])(
    'orphans while the watch of dependents is held (restart: %s)',
    async (restarts) => {
      const owner = await addOwner('owner');
      await addMap('known', owner);
      const changed = await addMap('changed', owner);
      const manager = await startCollector();
      const release = proxy.holdWatches('configmaps');
      onTestFinished(release);
      await cluster.client.patch(ConfigMap, changed, { data: { a: 'b' } });
      await addMap('late', owner);
      await orphan(owner);
      // Ours would list again after 30 s without a sign of its own writes.
      await expect.poll(owners, { timeout: 20_000 }).toEqual([]);
      expect(await maps()).toEqual({ known: 0, changed: 0, late: 1 });

      if (restarts) await manager.stop();
      release();
      if (restarts) await start(GC);
      const late = isOurs && !restarts ? { late: 0 } : {};
      await expect.poll(maps).toEqual({ known: 0, changed: 0, ...late });
    },
  );

  it.each([false, true])(
    'lets owners go if an API was down at its start (restart: %s)',
    async (restarts) => {
      const [orphaning, waiting] = [await addOwner('orphaning'), await addOwner('waiting')];
      const objects = [
        oddObject('Widget', 'of-orphaning', orphaning, { uid: '1' }),
        oddObject('Widget', 'of-waiting', waiting, { uid: '2' }),
      ];
      const api = await addApi({ Widget: ALL_VERBS }, { objects, refusal: () => 503 });
      await api.until('down');
      const manager = await startCollector();
      await orphan(orphaning);
      await cluster.client.delete(Secret, waiting, { propagationPolicy: 'Foreground' });
      await expect.poll(owners).toEqual([]);

      if (restarts) await manager.stop();
      api.refusal = () => undefined;
      await api.until('up');
      if (restarts) await start(GC);
      const spared = isOurs && !restarts ? { 'of-orphaning': 0 } : {};
      await expect.poll(() => ownerCounts(api.objects)).toEqual(spared);
    },
  );

  it('judges dependents that changed unseen by what they now are', async () => {
    const [owner, heir] = [await addOwner('owner'), await addOwner('heir')];
    const changed = await addMap('changed', owner);
    const objects = ['adopted', 'left'].map((name) =>
      oddObject('Widget', name, owner, { uid: name, resourceVersion: '1' }),
    );
    const api = await addApi({ Widget: ALL_VERBS }, { objects });
    await api.until('up');
    proxy.requests.length = 0;
    await startCollector();
    await expect
      .poll(() => proxy.requests.map(({ verb, resource }) => `${verb} ${resource}`))
      .toContain('watch widgets');
    onTestFinished(proxy.holdWatches('configmaps'));
    await cluster.client.patch(ConfigMap, changed, { data: { a: 'b' } });
    // This API heeds no precondition.
    api.objects[0] = oddObject('Widget', 'adopted', heir, { uid: 'adopted', resourceVersion: '2' });
    await cluster.client.delete(Secret, owner);
    await expect.poll(maps, { timeout: 20_000 }).toEqual({});
    await expect.poll(() => ownerCounts(api.objects)).not.toHaveProperty('left');
    await sleep(500);
    expect(ownerCounts(api.objects)).toEqual({ adopted: 1 });
  });

  it('holds an owner while the first lists of its dependents fail', async () => {
    const owner = await addOwner('owner');
    await addMap('dependent', owner);
    await orphan(owner);
    let refused = 0;
    const recover = proxy.intercept(({ resource, namespace: place }) =>
      resource === 'configmaps' && !place && ++refused ? { status: 500 } : undefined,
    );
    onTestFinished(recover);
    await start(GC);
    await expect.poll(() => refused).toBeGreaterThan(1);
    await sleep(2000);
    expect(await owners()).toEqual(['owner']);
    recover();
    await expect.poll(owners).toEqual([]);
    expect(await maps()).toEqual({ dependent: 0 });
  });
});
