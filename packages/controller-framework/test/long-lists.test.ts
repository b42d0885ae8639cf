import { expect, it, onTestFinished } from 'vitest';
import { PAGE_SIZE } from '../src/client/listing.js';
import {
  type KubeObject,
  type Store,
  defineController,
  defineProgram,
  keyOf,
  mapConcurrently,
  reconcileKeys,
} from '../src/index.js';
import { ConfigMap } from '../src/kinds/index.js';
import { runControllers, startApiProxy, startCluster, waitFor } from '../src/testing/index.js';

it('fills a store from a streamed list, or from pages where the server cannot stream', async () => {
  // With an etcd before 3.4.31, only a kind that has no cache can be streamed.
  const cluster = await startCluster({ apiServerFlags: ['--watch-cache-sizes=configmaps#0'] });
  onTestFinished(() => cluster.stop());
  const [proxy, namespace] = [await startApiProxy(cluster), await cluster.createNamespace()];
  const add = (name: string) => cluster.client.create(ConfigMap, { metadata: { namespace, name } });
  const names = Array.from({ length: PAGE_SIZE + 1 }, (_, number) => `map-${number}`);
  const keys = (await mapConcurrently(names, 16, add)).map(keyOf);

  const requestsFor = async (open: 'of' | 'metadataOf', later: string, ...flags: string[]) => {
    proxy.requests.length = 0;
    let store: Store<KubeObject> | undefined;
    const reader = defineController({
      name: 'reader',
      setup({ cache }) {
        const selection = { namespace };
        store =
          open === 'of' ? cache.of(ConfigMap, selection) : cache.metadataOf(ConfigMap, selection);
        return reconcileKeys().withKey(() => undefined);
      },
    });
    const program = defineProgram({
      name: 'test',
      version: '0',
      summary: '',
      controllers: [reader],
      gates: { WatchListClient: { stage: 'beta', default: true } },
    });
    const running = runControllers(cluster, program, {
      args: [`--kubeconfig=${proxy.kubeconfigFor()}`, ...flags],
    });
    await waitFor('the list', () => store?.synced);
    expect(store?.keys().sort()).toEqual(keys.toSorted());
    keys.push(keyOf(await add(later)));
    await waitFor('the watch', () => store?.get({ namespace, name: later }));
    await running.stop();
    return proxy.requests
      .filter(({ resource }) => resource === 'configmaps')
      .map(({ verb, url }) => (url.searchParams.has('sendInitialEvents') ? 'stream' : verb));
  };

  expect(await requestsFor('of', 'as-json')).toEqual(['list', 'stream', 'watch']);
  expect(await requestsFor('metadataOf', 'as-protobuf')).toEqual(['list', 'stream', 'watch']);
  expect(await requestsFor('of', 'gated', '--feature-gates=WatchListClient=false')).toEqual([
    'list',
    'list',
    'watch',
  ]);
  proxy.intercept(({ url }) =>
    url.searchParams.has('sendInitialEvents') ? { status: 422 } : undefined,
  );
  expect(await requestsFor('metadataOf', 'paged')).toEqual(['list', 'stream', 'list', 'watch']);
});
