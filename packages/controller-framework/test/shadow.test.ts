import { beforeAll, beforeEach, expect, it, onTestFinished } from 'vitest';
import type { ShadowReport } from '../src/component.js';
import {
  type Context,
  defineController,
  defineProgram,
  flag,
  ignoring,
  isAlreadyExists,
  reconcile,
  remainingWait,
  type Whole,
} from '../src/index.js';
import { ConfigMap, Secret } from '../src/kinds/index.js';
import { FakeClock, runControllers, startCluster, type TestCluster } from '../src/testing/index.js';
import { openRoutes } from './routes.js';

const PATIENCE_MS = 60_000;
let cluster: TestCluster;
let namespace: string;

beforeAll(async () => {
  cluster = await startCluster({ users: { reader: [] }, audit: true });
  await cluster.kubectl(
    'create',
    'clusterrole',
    'reader',
    '--verb=get,list,watch',
    '--resource=*.*',
  );
  await cluster.kubectl(
    'create',
    'clusterrolebinding',
    'reader',
    '--clusterrole=reader',
    '--user=reader',
  );
  return () => cluster.stop();
});

beforeEach(async () => {
  namespace = await cluster.createNamespace();
});

type Work = (map: Whole<ConfigMap>, context: Context) => Promise<unknown>;

/** Runs the work for one ConfigMap, as a shadow. The test plays the live manager. */
async function shadowOf(work: Work, ...args: string[]) {
  const map = await cluster.client.create(ConfigMap, {
    metadata: { namespace, name: 'web' },
    data: { a: '1' },
  });
  const controller = defineController({
    name: 'tested',
    serviceAccount: 'tested',
    removals: { Reconcile: 'Any.' },
    setup: ({ cache }) =>
      reconcile(cache.of(ConfigMap, { namespace })).with(async (cached, context) => {
        await work(cached, context);
      }),
  });
  const [routes, clock] = [await openRoutes(), new FakeClock()];
  const running = runControllers(cluster, [controller], {
    clock,
    args: [
      ...routes.args,
      '--shadow',
      '--leader-elect',
      '--use-service-account-credentials',
      '-v=4',
      `--kubeconfig=${cluster.kubeconfigFor('reader')}`,
      ...args,
    ],
  });
  onTestFinished(async () => {
    expect(await running.stop()).toBe(0);
    const requests = (await cluster.auditLog()).filter(({ user }) => user === 'reader');
    expect(
      requests.filter(
        ({ verb, resource }) => !/get|list|watch/.test(verb) || resource === 'leases',
      ),
    ).toEqual([]);
  });
  const ended = () => running.output().match(/"Reconciled"|"Reconcile failed"/g)?.length ?? 0;
  await expect.poll(ended).toBeGreaterThan(0);
  const report = async () => JSON.parse(await routes.get('/debug/shadow')) as ShadowReport;
  return {
    map,
    running,
    routes,
    report,
    afterPatience: async () => {
      const before = ended();
      clock.advance(PATIENCE_MS);
      await expect.poll(ended).toBeGreaterThan(before);
      return report();
    },
  };
}

const setA: Work = async (map, { client, events }) => {
  events.warning(map, 'Looked', 'Looked at it.');
  if (map.data?.a !== '2')
    await client.because('Outdated', map).patch(ConfigMap, map, { data: { a: '2' } });
};

it('shows a change that is still wanted after its patience, and sums it up at the end', async () => {
  const { report, afterPatience, running, routes } = await shadowOf(setA);
  expect(await report()).toMatchObject({ disagreements: [], pending: 1, untried: [] });
  expect((await afterPatience()).disagreements).toEqual([
    {
      controller: 'tested',
      object: `ConfigMap ${namespace}/web`,
      change: {
        action: 'update',
        resource: 'ConfigMap',
        name: `${namespace}/web`,
        before: { data: { a: '1' } },
        after: { data: { a: '2' } },
      },
      reason: 'Outdated',
      objects: [`ConfigMap ${namespace}/web`],
      age: expect.stringMatching(/^1m\d+s$/) as string,
      ageSeconds: expect.any(Number) as number,
    },
  ]);
  expect(await routes.get('/debug/reconciles')).toBe('[]');
  await running.stop();
  expect(running.output()).toContain(
    '"Summary of the shadow" disagreements=1 ended=0 agreements=0',
  );
  expect(running.output()).not.toMatch(/^E/m);
});

it('counts an agreement when the live manager makes the change', async () => {
  const { map, report } = await shadowOf(setA);
  await cluster.client.patch(ConfigMap, map, { data: { a: '2' } });
  await expect.poll(report).toMatchObject({ agreements: { tested: 1 }, pending: 0 });
});

it('counts one, and lets the reconcile go on, when the live manager has just made it', async () => {
  let reply;
  const { report } = await shadowOf(async (map, { client }) => {
    if (map.data?.a === '2') return;
    await cluster.client.patch(ConfigMap, map, { data: { a: '2' } });
    reply = await client.update(ConfigMap, { ...map, data: { a: '2' } });
  });
  expect(reply).toMatchObject({ data: { a: '2' } });
  expect(await report()).toMatchObject({ agreements: { tested: 1 }, pending: 0 });
});

it.each<[string, Work, string]>([
  [
    'a create',
    (_, { client }) =>
      client.create(Secret, {
        metadata: { namespace, generateName: 's-' },
        stringData: { key: 'password' },
      }),
    'Secret NS/s-*',
  ],
  [
    'a delete',
    (map, { client }) =>
      client.delete(ConfigMap, map, { prepare: () => Promise.reject(new Error('prepared')) }),
    'ConfigMap NS/web',
  ],
  [
    'a collection',
    (_, { client }) => client.deleteCollection(ConfigMap, namespace),
    'ConfigMap NS/*',
  ],
  [
    'an apply',
    (map, { client }) =>
      client.apply(
        ConfigMap,
        { metadata: { namespace, name: map.metadata.name }, data: { b: '1' } },
        { fieldManager: 't' },
      ),
    'ConfigMap NS/web',
  ],
  [
    'a change outside',
    (_, { client }) =>
      client.change({ action: 'create', resource: 'disk', name: 'd' }, () =>
        Promise.reject(new Error('performed')),
      ),
    'disk d',
  ],
  [
    'an announced change',
    // eslint-disable-next-line @typescript-eslint/no-deprecated, @typescript-eslint/require-await -- as a released controller does
    async (_, { announce }) => announce({ action: 'create', resource: 'disk', name: 'd' }),
    'disk d',
  ],
])('lets no controller remember %s as made', async (_, work, object) => {
  let isDone = false;
  const { afterPatience } = await shadowOf(async (map, context) => {
    if (!isDone) await work(map, context);
    isDone = true;
  }, '--removal-limits=Reconcile=1/1h');
  const { disagreements } = await afterPatience();
  expect(disagreements).toMatchObject([{ object: object.replace('NS', namespace) }]);
  expect(JSON.stringify(disagreements)).not.toContain('password');
});

it.each<[string, Work]>([
  [
    'an apply of what is there',
    (_, { client }) =>
      client.apply(
        ConfigMap,
        { metadata: { namespace, name: 'web' }, data: { a: '1' } },
        { fieldManager: 't' },
      ),
  ],
  [
    'a create of what exists',
    (_, { client }) =>
      client
        .create(ConfigMap, { metadata: { namespace, name: 'web' } })
        .catch(ignoring(isAlreadyExists)),
  ],
  [
    'a delete of what is gone',
    (map, { client }) =>
      client.delete(ConfigMap, { ...map, metadata: { ...map.metadata, uid: 'earlier' } }),
  ],
])('has no wish for %s', async (_, work) => {
  const { report, running } = await shadowOf(work);
  expect(await report()).toMatchObject({ pending: 0 });
  expect(running.output()).toContain('"Reconciled"');
});

it('leaves out the report of its own refusal, and keeps the changes that go on beside it', async () => {
  const { afterPatience } = await shadowOf(async (map, { client }) => {
    for (const name of ['a', 'b'])
      await client
        .create(Secret, { metadata: { namespace, name } })
        .catch(() => client.patch(ConfigMap, map, { data: { failed: name } }))
        .catch(() => undefined);
  });
  expect((await afterPatience()).disagreements.map(({ object }) => object)).toEqual([
    `Secret ${namespace}/a`,
    `Secret ${namespace}/b`,
  ]);
});

it('keeps to a wait that a plan skips, and stops a change that goes round the gate', async () => {
  let [leftMs, fence] = [0, undefined as Context['assertAllowed']];
  await shadowOf((_, context) => {
    [leftMs, fence] = [
      remainingWait(context, context.clock.monotonic(), PATIENCE_MS),
      context.assertAllowed,
    ];
    return Promise.resolve();
  });
  expect(leftMs).toBeGreaterThan(0);
  expect(fence).toThrow('a shadow sends no change');
});

it('shows a held change, and makes no Lease to release it by', async () => {
  const { routes } = await shadowOf(
    (map, { client }) =>
      client
        .because({ reason: 'Doubtful', hold: { cause: 'it may be new' } })
        .delete(ConfigMap, map)
        .catch(() => undefined),
    '--leader-elect=false',
  );
  expect(JSON.parse(await routes.get('/debug/reconciles'))).toMatchObject([{ reason: 'Doubtful' }]);
});

it("leaves a program's own --shadow as it is", async () => {
  const seen: string[] = [];
  const program = defineProgram({
    name: 'painter',
    version: '0',
    summary: '',
    flags: { shadow: flag.string('', 'Its colour.') },
    controllers: [],
    prepare: ({ flags }) => void seen.push(flags.shadow),
  });
  const running = runControllers(cluster, program, { args: ['--shadow=grey'] });
  await expect.poll(() => running.output()).toContain('"Starting"');
  expect([seen, await running.stop()]).toEqual([['grey'], 0]);
  expect(running.output()).not.toContain('as a shadow');
});
