import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { get } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { defineController, reconcile } from '../src/index.js';
import { Lease, Namespace } from '../src/kinds/index.js';
import {
  type ApiProxy,
  freePort,
  runControllers,
  startApiProxy,
  startCluster,
  type TestCluster,
} from '../src/testing/index.js';
import { issue } from './certificates.js';

let cluster: TestCluster;
let proxy: ApiProxy;

beforeAll(async () => {
  cluster = await startCluster({ users: { blind: [], onlooker: [] } });
  proxy = await startApiProxy(cluster);
  await cluster.client.create(Lease, {
    metadata: { namespace: 'kube-system', name: 'test' },
    spec: { holderIdentity: 'another', leaseDurationSeconds: 3600 },
  });
  for (const user of ['blind', 'onlooker']) await grant(user, 'list,watch', 'namespaces');
  await grant('onlooker', 'get', 'leases');
  return () => cluster.stop();
});

async function grant(user: string, verbs: string, resource: string) {
  const name = `${user}-${verbs.replaceAll(',', '-')}-${resource}`;
  await cluster.kubectl('create', 'clusterrole', name, `--verb=${verbs}`, `--resource=${resource}`);
  await cluster.kubectl(
    'create',
    'clusterrolebinding',
    name,
    `--clusterrole=${name}`,
    `--user=${user}`,
  );
}

const idle = defineController({
  name: 'idle',
  setup: ({ cache }) => reconcile(cache.of(Namespace)).with(() => undefined),
});

async function start(kubeconfig: string) {
  const port = await freePort();
  const running = runControllers(cluster, [idle], {
    args: [
      `--kubeconfig=${kubeconfig}`,
      '--leader-elect',
      '--leader-elect-retry-period=100ms',
      `--secure-port=${port}`,
      '--bind-address=127.0.0.1',
    ],
  });
  onTestFinished(() => running.stop().then(() => undefined));
  await expect.poll(() => running.output()).toContain('Serving HTTPS');
  async function failing(path: string) {
    const request = get({ host: '127.0.0.1', port, path, rejectUnauthorized: false, agent: false });
    const [reply] = (await once(request, 'response')) as [IncomingMessage];
    const parts = (await text(reply)).match(/(?<=^\[-\])\S+/gm) ?? [];
    expect(reply.statusCode).toBe(parts.length > 0 ? 500 : 200);
    return parts;
  }
  return {
    /** Waits for the cause, and then asserts that nothing says that this replica could lead. */
    async isUnfit(cause: RegExp, parts: string[]) {
      await expect.poll(() => running.output()).toMatch(cause);
      await expect.poll(() => failing('/readyz')).toEqual(parts);
      expect([await failing('/healthz'), await failing('/livez')]).toEqual([[], []]);
      expect(running.output()).not.toContain('Standing by');
    },
    async standsBy() {
      await expect.poll(() => running.output()).toMatch(/"Standing by".* leader="another"/);
      expect(await failing('/readyz')).toEqual([]);
    },
  };
}

it('does not stand by while the server cannot be reached', async () => {
  const nowhere = `https://127.0.0.1:${await freePort()}`;
  const replica = await start(cluster.kubeconfigFor('blind', nowhere));
  await replica.isUnfit(/ECONNREFUSED/, ['lease-test', 'watch-namespaces']);
});

it("does not stand by while it does not trust the server's certificate", async () => {
  const [ca, kubeconfig] = [join(cluster.folder, 'other.crt'), join(cluster.folder, 'other.conf')];
  writeFileSync(ca, (await issue('CN=other')).cert);
  writeFileSync(kubeconfig, readFileSync(cluster.kubeconfig, 'utf8').replace(cluster.caFile, ca));
  await (await start(kubeconfig)).isUnfit(/certificate/, ['lease-test', 'watch-namespaces']);
});

it.each([
  ['blind', 'get,update', /Cannot reach the Lease.*forbidden/],
  ['onlooker', 'update', /may read the Lease kube-system\/test, but not update it/],
])('as %s, stands by only once it may %s the Lease', async (user, verbs, cause) => {
  const replica = await start(cluster.kubeconfigFor(user));
  await replica.isUnfit(cause, ['lease-test']);
  await grant(user, verbs, 'leases');
  await replica.standsBy();
});

it('stands by only once its caches are full', async () => {
  const endFault = proxy.intercept(({ resource }) =>
    resource === 'namespaces' ? { status: 500 } : undefined,
  );
  const replica = await start(proxy.kubeconfigFor());
  await replica.isUnfit(/Cannot watch/, ['watch-namespaces']);
  endFault();
  await replica.standsBy();
});
