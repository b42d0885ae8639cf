import { beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import {
  type Client,
  controlledBy,
  discover,
  type Discovery,
  isConflict,
  mapConcurrently,
} from '../src/index.js';
import { ConfigMap, Pod } from '../src/kinds/index.js';
import {
  type ApiProxy,
  connect,
  type Fault,
  startApiProxy,
  borrowCluster,
  type TestCluster,
} from '../src/testing/index.js';
import { installWidgets, Widget } from './widgets.js';

let cluster: TestCluster;
let proxy: ApiProxy;
let client: Client;
let namespace: string;

beforeAll(async () => {
  cluster = await borrowCluster();
  proxy = await startApiProxy(cluster);
  const connected = await connect(proxy.kubeconfigFor());
  client = connected.client;
  cluster.onStop(connected.close);
  await installWidgets(cluster);
  return () => cluster.stop();
});

beforeEach(async () => {
  namespace = await cluster.createNamespace();
  proxy.requests.length = 0;
});

function failOnce(verb: string, ...faults: Fault[]) {
  onTestFinished(
    proxy.intercept((request) => (request.verb === verb ? faults.shift() : undefined)),
  );
}

describe('create', () => {
  it.each<Fault>(['lose-reply', 'drop', { status: 500 }, { status: 429 }])(
    'makes one object after %j',
    async (fault) => {
      failOnce('create', fault);
      const created = await client.create(ConfigMap, {
        metadata: { namespace, generateName: 'once-' },
      });
      expect(await client.list(ConfigMap, { namespace })).toEqual([created]);
      expect(proxy.requests.filter(({ verb }) => verb === 'create')).toHaveLength(2);
    },
  );

  it('reports a name that was taken before', async () => {
    const draft = { metadata: { namespace, name: 'taken' } };
    await client.create(ConfigMap, draft);
    await expect(client.create(ConfigMap, draft)).rejects.toThrow('already exists');
  });

  it("tells its own object from another's of that name after a lost reply", async () => {
    const metadata = { namespace, name: 'contested' };
    failOnce('create', 'lose-reply');
    const own = await client.create(ConfigMap, { metadata, data: { by: 'first' } });
    expect(own.data).toEqual({ by: 'first' });
    failOnce('create', 'lose-reply');
    await expect(client.create(ConfigMap, { metadata, data: { by: 'second' } })).rejects.toThrow(
      'already exists',
    );
  });
});

describe('an object that was replaced by a namesake', () => {
  it('is neither deleted nor patched in its place', async () => {
    const draft = { metadata: { namespace, name: 'same' } };
    const first = await client.create(ConfigMap, draft);
    expect(await client.delete(ConfigMap, first)).toBe(true);
    const second = await client.create(ConfigMap, draft);

    expect(await client.delete(ConfigMap, first)).toBe(false);
    await expect(client.patch(ConfigMap, first, { data: { a: 'b' } })).rejects.toThrow(/uid/i);
    expect(await client.get(ConfigMap, draft.metadata)).toEqual(second);
  });
});

it('sends the options in the body of a DELETE', async () => {
  const parent = await client.create(ConfigMap, { metadata: { namespace, name: 'parent' } });
  await client.delete(ConfigMap, parent, { propagationPolicy: 'Orphan' });
  expect((await client.get(ConfigMap, parent.metadata))?.metadata.finalizers).toEqual(['orphan']);
});

it('refuses a stale update, and a stale patch or delete when asked to', async () => {
  const stale = await client.create(ConfigMap, { metadata: { namespace, name: 'busy' } });
  await client.patch(ConfigMap, stale, { data: { a: 'b' } });
  await expect(client.update(ConfigMap, stale)).rejects.toSatisfy(isConflict);
  await expect(client.patch(ConfigMap, stale, {}, { ifUnchanged: true })).rejects.toSatisfy(
    isConflict,
  );
  await expect(client.delete(ConfigMap, stale, { ifUnchanged: true })).rejects.toSatisfy(
    isConflict,
  );
});

it('keeps the largest int64 through a read and a write', async () => {
  const never = 9223372036854775807n;
  const tolerations = [{ operator: 'Exists', effect: 'NoExecute', tolerationSeconds: never }];
  const pod = await client.create(Pod, {
    metadata: { namespace, name: 'patient' },
    spec: { containers: [{ name: 'a', image: 'a' }], tolerations },
  });
  await client.update(Pod, { ...pod, metadata: { ...pod.metadata, labels: { a: 'b' } } });
  expect(await cluster.kubectl('get', 'pod/patient', '-n', namespace, '-o=yaml')).toContain(
    `tolerationSeconds: ${never.toString()}`,
  );
});

it('keeps keys that are special in JavaScript, and fields that it does not know', async () => {
  const data = JSON.parse('{"__proto__":"a","constructor":"b","default":"c"}') as Record<
    string,
    string
  >;
  const labels = JSON.parse('{"toString":"x"}') as Record<string, string>;
  const map = await client.create(ConfigMap, {
    metadata: { namespace, name: 'odd', labels },
    data,
  });
  const updated = await client.update(ConfigMap, { ...map, data: { ...map.data, more: 'd' } });
  expect(Object.keys(updated.data!).sort()).toEqual([
    '__proto__',
    'constructor',
    'default',
    'more',
  ]);

  const widget = await client.create(Widget, {
    metadata: { namespace, name: 'odd' },
    spec: { default: { deep: [1] } },
  });
  expect((await client.updateStatus(Widget, widget, { size: 1 })).spec).toEqual({
    default: { deep: [1] },
  });
});

/* eslint-disable @typescript-eslint/no-deprecated -- it was released, and must keep working */
it('writes neither a status nor an object that is already as wanted', async () => {
  const widget = await client.create(Widget, { metadata: { namespace, name: 'owner' } });
  const wanted = {
    metadata: { namespace, name: 'child', ownerReferences: [controlledBy(widget)] },
    data: { a: 'b' },
  };
  const child = await client.createOrPatch(ConfigMap, undefined, wanted);
  const reported = await client.updateStatus(Widget, widget, { size: 2 });
  proxy.requests.length = 0;

  await client.createOrPatch(ConfigMap, child, wanted);
  await client.updateStatus(Widget, reported, { size: 2 });
  expect(proxy.requests).toEqual([]);
  expect(
    (await client.createOrPatch(ConfigMap, child, { ...wanted, data: { a: 'c' } })).data,
  ).toEqual({ a: 'c' });
  const stranger = await client.create(ConfigMap, { metadata: { namespace, name: 'stranger' } });
  await expect(client.createOrPatch(ConfigMap, stranger, wanted)).rejects.toThrow(
    'does not own it',
  );
});
/* eslint-enable @typescript-eslint/no-deprecated */

it('applies on the server', async () => {
  const apply = (data: Record<string, string>) =>
    client.apply(
      ConfigMap,
      { metadata: { namespace, name: 'applied' }, data },
      { fieldManager: 'test' },
    );
  await apply({ a: '1', b: '2' });
  expect((await apply({ b: '3' })).data).toEqual({ b: '3' });
});

it('lists in pages', async () => {
  const names = Array.from({ length: 501 }, (_, number) => `map-${number}`);
  await mapConcurrently(names, 32, (name) =>
    cluster.client.create(ConfigMap, { metadata: { namespace, name } }),
  );
  expect(await client.list(ConfigMap, { namespace })).toHaveLength(501);
  expect(proxy.requests).toHaveLength(2);
});

it('tells an absent object from an absent API and from a failure', async () => {
  const name = { namespace, name: 'none' };
  expect(await client.get(ConfigMap, name)).toBeUndefined();
  await expect(client.get({ ...Widget, plural: 'gadgets' }, name)).rejects.toThrow('404');
  failOnce('get', { status: 503 });
  await expect(client.get(ConfigMap, name)).rejects.toThrow('injected 503');
});

it('keeps a name from changing the request', async () => {
  await expect(client.get(ConfigMap, { namespace, name: '../secrets/a' })).rejects.toThrow(
    'not a valid name',
  );
  expect(await client.get(ConfigMap, { namespace, name: 'a?watch=true' })).toBeUndefined();
  await client.create(ConfigMap, { metadata: { namespace, name: 'a' } });
  expect(
    await client.list(ConfigMap, {
      fieldSelector: { 'metadata.name': `a,metadata.namespace=${namespace}` },
    }),
  ).toEqual([]);
});

it('discovers built-in and custom resources', async () => {
  await expect
    .poll(async () => (await discover(client)).kinds.map(({ kind }) => kind))
    .toContain('Widget');
  const { kinds, unavailable } = await discover(client);
  expect(unavailable).toEqual([]);
  expect(kinds.find(({ kind }) => kind === 'Deployment')?.subresources).toContain('scale');
  const autoscalers = kinds.filter(
    ({ plural, preferred }) => plural === 'horizontalpodautoscalers' && preferred,
  );
  expect(autoscalers.map(({ apiVersion }) => apiVersion)).toEqual(['autoscaling/v2']);
});

describe('behind a proxy that knows no aggregated discovery', () => {
  const answerRoots = (answer: (path: string) => Promise<unknown>) =>
    onTestFinished(
      proxy.intercept(async ({ url: { pathname } }) =>
        ['/api', '/apis'].includes(pathname) ? { json: await answer(pathname) } : undefined,
      ),
    );
  const lines = ({ kinds }: Discovery) =>
    kinds.map((kind) => JSON.stringify({ ...kind, verbs: kind.verbs.toSorted() })).sort();

  it('discovers the same, and names an API that does not answer', async () => {
    const aggregated = await discover(client);
    answerRoots((path) => cluster.client.getPath(path));
    expect(lines(await discover(client))).toEqual(lines(aggregated));
    onTestFinished(
      proxy.intercept(({ url }) =>
        url.pathname === '/apis/apps/v1' ? { status: 503 } : undefined,
      ),
    );
    expect((await discover(client)).unavailable).toEqual(['apps/v1']);
  });

  it.each([{}, { items: [] }])('does not take %j for a cluster without kinds', async (reply) => {
    answerRoots(() => Promise.resolve(reply));
    await expect(discover(client)).rejects.toThrow('names no API');
  });
});
