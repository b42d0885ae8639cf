import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { defineController, reconcile, type Setup, type SetupResult } from '../src/index.js';
import { ConfigMap, Lease } from '../src/kinds/index.js';
import {
  borrowCluster,
  runControllers,
  startApiProxy,
  startCluster,
  type TestCluster,
} from '../src/testing/index.js';

let cluster: TestCluster;

beforeAll(async () => {
  cluster = await borrowCluster();
  return () => cluster.stop();
});

function run(setup: (setup: Setup) => SetupResult, args: string[] = []) {
  const running = runControllers(cluster, [defineController({ name: 'subject', setup })], { args });
  onTestFinished(async () => expect(await running.stop()).toBe(0));
  return running;
}

const idle = ({ cache }: Setup) =>
  reconcile(cache.of(ConfigMap, { namespace: 'default' })).with(() => undefined);

it('sends again the requests that a GOAWAY refused', async () => {
  const fickle = await startCluster({ apiServerFlags: ['--goaway-chance=0.02'] });
  onTestFinished(() => fickle.stop());
  const read = () => fickle.client.getPath('/version');
  const readers = Array.from({ length: 20 }, async () => {
    for (let count = 0; count < 50; count++) await read();
  });
  await expect(Promise.all(readers)).resolves.toHaveLength(20);
});

it('keeps the Lease over a new connection when its own goes silent', async () => {
  const proxy = await startApiProxy(cluster);
  const running = run(idle, [
    `--kubeconfig=${proxy.kubeconfigFor()}`,
    '--leader-elect',
    '--leader-elect-resource-name=silent',
  ]);
  await expect.poll(() => running.output()).toContain('Started controller');

  proxy.silenceConnections();
  await expect.poll(() => running.output()).toContain('Cannot reach the Lease');
  const renewedAt = async () =>
    (await cluster.client.get(Lease, { namespace: 'kube-system', name: 'silent' }))?.spec.renewTime;
  for (let renewals = 0; renewals < 2; renewals++) {
    const last = await renewedAt();
    await expect.poll(renewedAt).not.toBe(last);
  }
});

it("logs each of the API server's warnings once", async () => {
  let isDone = false;
  await cluster.client.create(ConfigMap, { metadata: { namespace: 'default', name: 'a' } });
  const running = run(({ cache }) =>
    reconcile(cache.of(ConfigMap, { namespace: 'default' })).with(async (map, { client }) => {
      for (const unknown of [{ x: 1, y: 1 }, { y: 1 }])
        await client.patch(ConfigMap, map, { data: {}, ...unknown });
      isDone = true;
    }),
  );
  await expect.poll(() => isDone).toBe(true);
  expect(running.output().match(/(?<="The API server warns" ).*/g)).toEqual([
    'warning="unknown field \\"x\\""',
    'warning="unknown field \\"y\\""',
  ]);
});
