// Whatever the API server accepts from one tenant must leave the others served.
import { beforeAll, beforeEach, expect, it, onTestFinished } from 'vitest';
import {
  defineController,
  reconcile,
  type Setup,
  type SetupResult,
  type Store,
} from '../src/index.js';
import { ConfigMap } from '../src/kinds/index.js';
import {
  borrowCluster,
  runControllers,
  startApiProxy,
  type TestCluster,
} from '../src/testing/index.js';
import { openRoutes } from './routes.js';
import { installWidgets, Widget } from './widgets.js';

let cluster: TestCluster;
let namespace: string;

beforeAll(async () => {
  cluster = await borrowCluster();
  await installWidgets(cluster);
  return () => cluster.stop();
});

beforeEach(async () => {
  namespace = await cluster.createNamespace();
});

async function run(setup: (setup: Setup) => SetupResult, args: string[] = []) {
  const running = runControllers(cluster, [defineController({ name: 'subject', setup })], { args });
  onTestFinished(async () => expect(await running.stop()).toBe(0));
  await expect.poll(() => running.output()).toContain('Started controller');
  return running;
}

const addWidget = (name: string, spec: Widget['spec']) =>
  cluster.client.create(Widget, { metadata: { namespace, name }, spec });
const sizes = async () =>
  (await cluster.client.list(Widget, { namespace })).map(({ status }) => status?.size);

it('lists, watches and writes back objects nested 4,000 deep that hold an int64', async () => {
  const deep: unknown = JSON.parse(`${'{"a":'.repeat(4000)}1${'}'.repeat(4000)}`);
  const size = 2n ** 62n + 1n;
  await addWidget('listed', { size, deep: [deep] });
  await run(({ cache }) =>
    reconcile(cache.of(Widget, { namespace })).with(async (widget, { client }) => {
      await client.updateStatus(Widget, widget, { size: widget.spec?.size });
    }),
  );
  await addWidget('plain', { size: 1 });
  await addWidget('watched', { size, deep: [deep] });
  await expect.poll(sizes).toEqual([size, 1, size]);
});

it('lists a page that no string could hold', async () => {
  // JSON writes six bytes for each of these, so 90 ConfigMaps make more than 512 MiB.
  const data = { text: '<'.repeat(1_040_000) };
  for (let number = 0; number < 90; number++)
    await cluster.client.create(ConfigMap, { metadata: { namespace, name: `m${number}` }, data });
  let store!: Store<ConfigMap & { length?: number }>;
  await run(({ cache }) => {
    store = cache.of(ConfigMap, {
      namespace,
      project: (map) => ({ length: map.data?.text?.length }),
    });
    return reconcile(store).with(() => undefined);
  });
  expect(store.list().map(({ length }) => length)).toEqual(Array(90).fill(1_040_000));
});

const sizeOf = ({ spec }: Widget) => {
  if (spec?.size === 13) throw new Error('unlucky');
  return Number(spec?.size);
};

it.each(['project', 'index'])('sets aside what it cannot %s, and serves the rest', async (step) => {
  const routes = await openRoutes();
  const gone: string[] = [];
  let store!: Store<Widget>;
  await addWidget('a', { size: 13 });
  const running = await run(({ cache }) => {
    store = cache.of(Widget, {
      namespace,
      project: (widget) => ({ spec: step === 'project' ? { size: sizeOf(widget) } : widget.spec }),
    });
    store.index((widget) => (step === 'index' ? String(sizeOf(widget)) : undefined));
    store.subscribe((before, after) => after ?? gone.push(before!.metadata.name));
    return reconcile(store).with(async (widget, { client }) => {
      const status = { size: sizeOf(widget) };
      await client.patch(Widget, widget, { status }, { subresource: 'status' });
    });
  }, routes.args);
  const second = await addWidget('b', { size: 2 });
  await expect.poll(sizes).toEqual([undefined, 2]);
  await cluster.client.patch(Widget, second, { spec: { size: 13 } });
  await addWidget('c', { size: 3 });
  await expect.poll(sizes).toEqual([undefined, 2, 3]);

  const error = `cannot ${step} it: unlucky`;
  expect([store.size, gone]).toEqual([3, []]);
  expect(running.output()).toContain(`err="${error}" object="${namespace}/b"`);
  const metric = 'cache_set_aside_objects{resource="widgets.example.com"}';
  expect(await routes.get('/metrics')).toContain(`${metric} 2`);
  expect(await routes.get('/debug/reconciles')).toContain(`"error": "${error}"`);

  await cluster.client.patch(Widget, second, { spec: { size: 4 } });
  await cluster.kubectl('delete', 'widget', 'a', `--namespace=${namespace}`);
  await expect.poll(sizes).toEqual([4, 3]);
  await expect.poll(() => routes.get('/metrics')).toContain(`${metric} 0`);
});

it('sets aside what it cannot parse, until a watch brings it whole', async () => {
  const [broken] = [await addWidget('a', { size: 13 }), await addWidget('b', { size: 2 })];
  const proxy = await startApiProxy(cluster);
  proxy.intercept(async ({ verb, url }) => {
    if (verb !== 'list') return undefined;
    const list = JSON.stringify(await cluster.client.getPath(url.pathname));
    return { text: list.replace('"size":13', '"size":NaN') };
  });
  let store!: Store<Widget>;
  const running = await run(
    ({ cache }) =>
      reconcile((store = cache.of(Widget, { namespace }))).with(async (widget, { client }) => {
        const status = { size: widget.spec.size };
        await client.patch(Widget, widget, { status }, { subresource: 'status' });
      }),
    [`--kubeconfig=${proxy.kubeconfigFor()}`],
  );
  await expect.poll(sizes).toEqual([undefined, 2]);
  expect(store.size).toBe(2);
  expect(running.output()).toContain(`err="cannot parse it" object="${namespace}/a"`);

  await cluster.client.patch(Widget, broken, { spec: { size: 1 } });
  await expect.poll(sizes).toEqual([1, 2]);
});
