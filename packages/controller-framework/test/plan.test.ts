import { beforeAll, beforeEach, expect, it } from 'vitest';
import {
  type Client,
  defineController,
  defineProgram,
  type Plan,
  planCommand,
  reconcileKeys,
  stillUnchanged,
} from '../src/index.js';
import { ConfigMap, Deployment } from '../src/kinds/index.js';
import { runControllers, startCluster, type TestCluster } from '../src/testing/index.js';

let cluster: TestCluster;
let namespace: string;

beforeAll(async () => {
  cluster = await startCluster({ users: { viewer: [] } });
  await cluster.kubectl(
    'create',
    'clusterrole',
    'lister',
    '--verb=list,watch',
    '--resource=configmaps,deployments',
  );
  await cluster.kubectl(
    'create',
    'clusterrolebinding',
    'lister',
    '--clusterrole=lister',
    '--user=viewer',
  );
  return () => cluster.stop();
});

beforeEach(async () => {
  namespace = await cluster.createNamespace();
});

const stored = () =>
  Promise.all([
    cluster.client.list(ConfigMap, { namespace }),
    cluster.client.list(Deployment, { namespace }),
  ]);

/** Plans one reconcile, and checks that the cluster is as it was. */
async function planOf(act: (client: Client) => Promise<unknown>, user = 'admin') {
  const subject = defineController({
    name: 'subject',
    setup: () => reconcileKeys('key').withKey((_, { client }) => act(client).then(() => undefined)),
  });
  const program = { name: 'test', version: '0', summary: '', commands: [planCommand] };
  const before = await stored();
  const running = runControllers(cluster, defineProgram({ ...program, controllers: [subject] }), {
    args: ['plan', '-o', 'json', `--kubeconfig=${cluster.kubeconfigFor(user)}`],
  });
  const code = await running.exited;
  expect(await stored()).toEqual(before);
  return { code, ...(JSON.parse(running.stdout()) as Plan) };
}

const named = () => ({ namespace, name: 'a' });
const applyMap = (client: Client, data: Record<string, string>) =>
  client.apply(ConfigMap, { metadata: named(), data }, { fieldManager: 'test' });
const deployment = (labels = { app: 'a' }) => ({
  metadata: named(),
  spec: {
    selector: { matchLabels: { app: 'a' } },
    template: { metadata: { labels }, spec: { containers: [{ name: 'a', image: 'a' }] } },
  },
});
const applyDeployment = (client: Client) =>
  client.apply(Deployment, deployment(), { fieldManager: 'test' });

it('shows the key that an apply removes', async () => {
  await applyMap(cluster.client, { kept: '1', dropped: '2' });
  const { code, changes } = await planOf((client) => applyMap(client, { kept: '1' }));
  expect([code, changes]).toEqual([
    2,
    [
      {
        controller: 'subject',
        action: 'update',
        resource: 'ConfigMap',
        name: `${namespace}/a`,
        reason: 'Reconcile',
        before: { data: { dropped: '2' } },
        after: { data: { dropped: null } },
      },
    ],
  ]);
});

it('warns that it cannot see what an apply removes, if it may not ask', async () => {
  await applyMap(cluster.client, { kept: '1', dropped: '2' });
  const { warnings } = await planOf((client) => applyMap(client, { kept: '1' }), 'viewer');
  expect(warnings).toMatchObject([
    { message: expect.stringMatching(/may remove fields.*may not patch configmaps/) as string },
  ]);
});

it.each(['admin', 'viewer'])('shows %s no change for an apply that makes none', async (user) => {
  await applyDeployment(cluster.client);
  expect(await planOf(applyDeployment, user)).toMatchObject({ code: 0, changes: [] });
});

it('fails on a create that the server would refuse', async () => {
  const plan = await planOf((client) => client.create(Deployment, deployment({ app: 'b' })));
  expect(plan).toMatchObject({
    code: 1,
    changes: [],
    errors: [{ message: expect.stringContaining('is invalid') as string }],
  });
});

it.each([
  ['admin', undefined],
  ['viewer', 'this identity may not create deployments.apps, so the server was not asked'],
])('answers a create by %s with a status, and marks an estimate', async (user, estimate) => {
  const { code, changes } = await planOf(async (client) => {
    const created = await client.create(Deployment, deployment());
    const replicas = (created.status.readyReplicas ?? 0) + 5;
    await client.patch(Deployment, created, { spec: { replicas } });
  }, user);
  expect([code, changes.map((change) => [change.action, change.estimate])]).toEqual([
    2,
    [
      ['create', estimate],
      ['update', 'it builds on an earlier step of this plan'],
    ],
  ]);
});

it('deletes nothing and calls no cloud, and gives the reason of each change', async () => {
  const map = await applyMap(cluster.client, {});
  let performed = 0;
  const { changes } = await planOf(async (client) => {
    const expired = client.because('Expired', map);
    await expired.delete(ConfigMap, map);
    await expired.deleteCollection(ConfigMap, namespace);
    const disk = { action: 'delete', resource: 'disk', name: 'd' } as const;
    await expired.change(disk, () => Promise.resolve(performed++));
  });
  const why = { action: 'delete', reason: 'Expired', objects: [`ConfigMap ${namespace}/a`] };
  expect(changes).toMatchObject(
    [`${namespace}/a`, `${namespace}/*`, 'd'].map((name) => ({ ...why, name })),
  );
  expect(performed).toBe(0);
});

it('leaves out a change whose premise is false', async () => {
  const map = await applyMap(cluster.client, {});
  await applyMap(cluster.client, { changed: '1' });
  const why = { reason: 'Expired', provided: stillUnchanged(ConfigMap, map) };
  expect(
    await planOf((client) => client.because(why).delete(ConfigMap, map), 'viewer'),
  ).toMatchObject({
    changes: [],
    errors: [],
    warnings: [{ message: 'a live read no longer supports the reason Expired' }],
  });
});
