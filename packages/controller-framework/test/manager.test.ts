import { beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import {
  defineController,
  defineProgram,
  type Plan,
  planCommand,
  reconcile,
} from '../src/index.js';
import { ConfigMap, Lease, Secret } from '../src/kinds/index.js';
import {
  type ApiProxy,
  isWrite,
  runControllers,
  startApiProxy,
  startCluster,
  type TestCluster,
} from '../src/testing/index.js';

let cluster: TestCluster;
let proxy: ApiProxy;
let namespace: string;

beforeAll(async () => {
  cluster = await startCluster({ audit: true, users: { nobody: [] } });
  proxy = await startApiProxy(cluster);
  return () => cluster.stop();
});

beforeEach(async () => {
  namespace = await cluster.createNamespace();
  proxy.requests.length = 0;
});

/** Gives each ConfigMap a Secret that says which replica made it. */
function start(replica: string, ...args: string[]) {
  const stamper = defineController({
    name: 'stamper',
    serviceAccount: 'stamper',
    setup({ cache }) {
      const secrets = cache.metadataOf(Secret, { namespace });
      return reconcile(cache.of(ConfigMap, { namespace })).with(
        async ({ metadata: { name } }, { client }) => {
          if (secrets.get({ namespace, name })) return;
          await client.create(Secret, {
            metadata: { namespace, name, labels: { replica } },
            stringData: { password: 'hunter2' },
          });
        },
      );
    },
  });
  const program = defineProgram({
    name: 'stamps',
    version: '1.0.0',
    summary: '',
    controllers: [stamper],
    commands: [planCommand],
  });
  const running = runControllers(cluster, program, { args });
  onTestFinished(() => running.stop().then(() => undefined));
  return running;
}

const addMap = (name: string) =>
  cluster.client.create(ConfigMap, { metadata: { namespace, name } });
const stamps = async () =>
  (await cluster.client.list(Secret, { namespace })).map(
    ({ metadata }) => `${metadata.name} by ${String(metadata.labels?.replica)}`,
  );
const elected = () => ['--leader-elect=True', `--leader-elect-resource-namespace=${namespace}`];
const proxied = () => `--kubeconfig=${proxy.kubeconfigFor()}`;

describe('leader election', () => {
  it('hands over on a clean stop without waiting for the Lease, and from a cache that has caught up', async () => {
    const patient = [
      ...elected(),
      '--leader-elect-lease-duration=1h',
      '--leader-elect-renew-deadline=50m',
      '--leader-elect-retry-period=10m',
    ];
    const leader = start('a', ...patient);
    await expect.poll(() => leader.output()).toContain('Started controller');
    const standby = start('b', ...patient, proxied());
    await expect.poll(() => proxy.requests.filter(({ verb }) => verb === 'watch')).toHaveLength(3);
    onTestFinished(proxy.holdWatches('secrets'));
    await addMap('first');
    await expect.poll(stamps).toEqual(['first by a']);
    expect(standby.output()).not.toContain('Started controller');

    expect(await leader.stop()).toBe(0);
    await addMap('second');
    await expect.poll(stamps).toEqual(['first by a', 'second by b']);
    expect(
      proxy.requests.filter(({ verb, resource }) => verb === 'create' && resource === 'secrets'),
    ).toHaveLength(1);
    expect(
      (await cluster.client.get(Lease, { namespace, name: 'stamps' }))?.spec.leaseTransitions,
    ).toBe(1);
  });

  it('begins with the object that changed last while it stood by', async () => {
    for (const name of 'abcdefghijklmnop') await addMap(name);
    const order: string[] = [];
    const seen = new Set<unknown>();
    const recorder = defineController({
      name: 'recorder',
      setup({ cache }) {
        const maps = cache.of(ConfigMap, { namespace });
        maps.subscribe((_before, map) => seen.add(map?.data?.note));
        return reconcile(maps).with(({ metadata }) => void order.push(metadata.name));
      },
    });
    const leader = start('a', ...elected());
    await expect.poll(() => leader.output()).toContain('Started controller');
    const program = { name: 'stamps', version: '1.0.0', summary: '', controllers: [recorder] };
    const standby = runControllers(cluster, defineProgram(program), { args: elected() });
    onTestFinished(() => standby.stop().then(() => undefined));
    await expect.poll(() => seen.size).toBe(1);
    const map = await cluster.client.get(ConfigMap, { namespace, name: 'h' });
    await cluster.client.patch(ConfigMap, map!, { data: { note: 'late' } });
    await expect.poll(() => seen.has('late')).toBe(true);

    await leader.stop();
    await expect.poll(() => order).toHaveLength(16);
    expect([order[0], new Set(order).size]).toEqual(['h', 16]);
  });

  it('exits with 1 when Lease requests hang, before a standby takes over', async () => {
    const hasty = [
      ...elected(),
      '--leader-elect-lease-duration=6s',
      '--leader-elect-renew-deadline=4s',
      '--leader-elect-retry-period=200ms',
    ];
    const leader = start('a', ...hasty, proxied());
    await expect.poll(() => leader.output()).toContain('Started controller');
    const standby = start('b', ...hasty);
    onTestFinished(proxy.intercept(({ resource }) => (resource === 'leases' ? 'hang' : undefined)));

    expect(await leader.exited).toBe(1);
    expect(standby.output()).not.toContain('Became the leader');
    expect(leader.output()).toContain(`stamps: lost the Lease ${namespace}/stamps\n`);
    await addMap('later');
    await expect.poll(stamps).toEqual(['later by b']);
  });
});

it("writes as the controller's ServiceAccount, which it creates, and logs no token", async () => {
  await cluster.kubectl(
    'create',
    'rolebinding',
    'stamper',
    '-n',
    namespace,
    '--clusterrole=cluster-admin',
    '--serviceaccount=kube-system:stamper',
  );
  const running = start('a', '--use-service-account-credentials', '-v=9');
  await addMap('one');
  await expect.poll(stamps).toHaveLength(1);
  const writers = async () =>
    (await cluster.auditLog())
      .filter((entry) => entry.namespace === namespace && isWrite(entry))
      .map(({ user }) => user);
  await expect.poll(writers).toContain('system:serviceaccount:kube-system:stamper');
  expect(running.output()).not.toMatch(new RegExp(`eyJ|hunter2|${cluster.tokenOf('admin')}`));
});

it('keeps retrying an API server that is unreachable, and says so', async () => {
  onTestFinished(proxy.intercept(() => 'drop'));
  const running = start(
    'a',
    `--master=${proxy.url}`,
    '--leader-elect',
    '--leader-elect-retry-period=50ms',
    '--logging-format=json',
    // Repeats of an error show only at this level.
    '-v=4',
  );
  await expect
    .poll(() => running.output().match(/cannot reach the API server at https:\/\/127/g)?.length)
    .toBeGreaterThan(3);
  expect(await running.stop()).toBe(0);
  for (const line of running.output().trimEnd().split('\n'))
    expect(JSON.parse(line)).toHaveProperty('msg');
});

describe('plan', () => {
  it('shows the writes without secret values, stores none, and exits with 2', async () => {
    await addMap('one');
    const args = [proxied(), ...elected(), '--use-service-account-credentials'];
    const [plain, json] = [start('a', 'plan', ...args), start('a', 'plan', '-o', 'json', ...args)];
    expect(await Promise.all([plain.exited, json.exited])).toEqual([2, 2]);
    expect(plain.output()).toContain(`+ create Secret ${namespace}/one (stamper)`);
    expect((JSON.parse(json.output()) as Plan).changes).toMatchObject([
      { controller: 'stamper', after: { stringData: { password: '(hidden)' } } },
    ]);
    expect(plain.output()).not.toContain('hunter2');
    const isQuestion = ({ url }: { url: string }) => /dryRun=All|accessreviews$/.test(url);
    expect(proxy.requests.filter((each) => isWrite(each) && !isQuestion(each))).toEqual([]);
  });

  it('exits with 0 for no changes, and with 1 if it cannot read', async () => {
    const settled = start('a', 'plan');
    expect([await settled.exited, settled.output()]).toEqual([0, 'No changes.\n']);
    const refused = start('a', 'plan', `--kubeconfig=${cluster.kubeconfigFor('nobody')}`);
    expect(await refused.exited).toBe(1);
    expect(refused.output()).toMatch(/^stamps: cannot list \w+: .*forbidden/m);
  });
});
