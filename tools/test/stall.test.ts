import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import { get } from 'node:https';
import { type AddressInfo, connect } from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { ConfigMap, Lease } from '@outtree/controller-framework/kinds';
import {
  freePort,
  startCluster,
  startProcess,
  type TestCluster,
} from '@outtree/controller-framework/testing';
import { build } from 'esbuild';
import { beforeAll, describe, it } from 'vitest';
// eslint-disable-next-line @nx/enforce-module-boundaries -- the build's scripts are in no project
import { bundleOptions } from '../../scripts/bundle-options.js';

// It waits where a real stall would compute, to leave the processor to other tests.
const PROGRAM = `
  import { setTimeout as sleep } from 'node:timers/promises';
  import { defineController, defineProgram, main, reconcile } from '@outtree/controller-framework';
  import { ConfigMap } from '@outtree/controller-framework/kinds';
  function stall(seconds) {
    if (!seconds) return;
    console.error('stalling');
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, seconds * 1000);
  }
  const controller = defineController({
    name: 'culprit',
    setup({ cache }) {
      const project = ({ data }) => (stall(data?.projection), { data });
      return reconcile(cache.of(ConfigMap, { namespace: process.env.NAMESPACE, project })).with(
        async ({ metadata, data }, { client }) => {
          await sleep(data ? 500 : 600_000);
          stall(data.reconcile);
          await client.create(ConfigMap, { metadata: { namespace: 'default', name: metadata.namespace } });
        },
      );
    },
  });
  await main(defineProgram({ name: 'test', version: '0', summary: '', controllers: [controller] }));`;

let cluster: TestCluster;
let script: string;

beforeAll(async () => {
  cluster = await startCluster();
  script = join(cluster.folder, 'program.mjs');
  await build({
    ...bundleOptions(''),
    entryPoints: undefined,
    stdin: { contents: PROGRAM, resolveDir: '.' },
    splitting: false,
    outfile: script,
    // What runs on the side thread must survive these.
    minify: true,
    keepNames: true,
  });
  return () => cluster.stop();
});

async function throughProxy() {
  const proxy = createServer().on('connect', (_request, near: Duplex) => {
    const far = connect(Number(new URL(cluster.url).port), '127.0.0.1');
    for (const socket of [near, far]) socket.on('error', () => undefined);
    near.write('HTTP/1.1 200 OK\r\n\r\n');
    near.pipe(far).pipe(near);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  cluster.onStop(() => proxy.close());
  const { port } = proxy.address() as AddressInfo;
  // Nothing listens there, so only the tunnel leads to the API server.
  const server = `https://127.0.0.1:${await freePort()}`;
  const path = cluster.kubeconfigFor('admin', server);
  const proxied = `$1server: ${server}\n$1proxy-url: http://127.0.0.1:${port}`;
  writeFileSync(path, readFileSync(path, 'utf8').replace(/( *)server: .*/, proxied));
  return path;
}

async function stalledBy(data: Record<string, string>, kubeconfig = cluster.kubeconfig) {
  const [namespace, port] = [await cluster.createNamespace(), await freePort()];
  const flags = [
    `--kubeconfig=${kubeconfig}`,
    '--leader-elect',
    `--leader-elect-resource-namespace=${namespace}`,
    `--secure-port=${port}`,
    '--bind-address=127.0.0.1',
  ];
  const program = startProcess(process.execPath, [script, ...flags], {
    env: { NAMESPACE: namespace },
  });
  cluster.onStop(() => program.stop());
  await program.waitFor('it leads', () => program.output().includes('Started controller'));
  await cluster.client.create(ConfigMap, { metadata: { namespace, name: 'bystander' } });
  await cluster.client.create(ConfigMap, { metadata: { namespace, name: 'heavy' }, data });
  await program.waitFor('it stalls', () => program.output().includes('stalling'));
  return {
    namespace,
    program,
    lease: async () => (await cluster.client.get(Lease, { namespace, name: 'test' }))?.spec,
    probe: async () => {
      const request = get({ host: '127.0.0.1', port, path: '/livez', rejectUnauthorized: false });
      return ((await once(request, 'response')) as [IncomingMessage])[0].resume().statusCode;
    },
  };
}

describe.concurrent('a stall of the event loop', () => {
  it.for(['directly', 'through a proxy'])(
    'costs neither the Lease nor liveness in 30 s, %s',
    async (way, { expect }) => {
      const kubeconfig = way === 'directly' ? undefined : await throughProxy();
      const { namespace, program, lease, probe } = await stalledBy({ reconcile: '30' }, kubeconfig);
      const before = await lease();
      expect(await probe()).toBe(200);
      await expect.poll(async () => (await lease())?.renewTime).not.toBe(before?.renewTime);
      expect(program.output()).not.toContain('was stalled');

      const wrote = () => cluster.client.get(ConfigMap, { namespace: 'default', name: namespace });
      await program.waitFor('it writes', wrote);
      await expect.poll(() => program.output()).toContain('The event loop was stalled');
      await sleep(12_000);
      expect(await lease()).toMatchObject({ holderIdentity: before?.holderIdentity });
      expect(await program.stop('SIGTERM')).toBe(0);
    },
  );

  it.for([
    ['reconcile', 'culprit'],
    ['projection', 'watch-configmaps'],
  ] as const)(
    'in a %s, gives the Lease up if it is endless, and is named',
    async ([place, queue], { expect }) => {
      const { namespace, program, lease } = await stalledBy({ [place]: 'Infinity' });
      expect(await program.exited).toBe(1);
      expect((await lease())?.holderIdentity).toBe('');
      expect(program.output().match(/(?<="Giving up" .*)controller=\S+ \S+ \S+/g)).toEqual([
        `controller="culprit" queue="${queue}" key="${namespace}/heavy"`,
      ]);
      expect(program.output()).toMatch(/stack=.* at stall /);
    },
  );
});
