import { get } from 'node:https';
import { text } from 'node:stream/consumers';
import type { Instances, ProviderDefinition, Route } from '@outtree/cloud-provider-api';
import { findCondition } from '@outtree/controller-framework';
import { Node } from '@outtree/controller-framework/kinds';
import {
  borrowCluster,
  freePort,
  runControllers,
  type TestCluster,
} from '@outtree/controller-framework/testing';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { cloudControllerManager } from '../src/index.js';

let cluster: TestCluster;
beforeAll(async () => {
  cluster = await borrowCluster();
  return () => cluster.stop();
});

let isCloudDown = false;

const askedAbout = new Set<string>();

/** A cloud with a route table that starts empty, and with machines about which it never answers. */
const provider: ProviderDefinition = {
  name: 'table',
  create() {
    const table: Route[] = [];
    return Promise.resolve({
      instances: {
        metadata(node, { signal }) {
          askedAbout.add(node.metadata.name);
          return new Promise((_, reject) => signal.addEventListener('abort', reject));
        },
      } as Instances,
      routes: {
        ipFamilies: ['IPv4'],
        list: () => (isCloudDown ? Promise.reject(new Error('down')) : Promise.resolve([...table])),
        create(node, cidr) {
          table.push({ destinationCidr: cidr, nodeName: node.metadata.name, blackhole: false });
          return Promise.resolve();
        },
        delete: () => Promise.resolve(),
      },
    });
  },
};

/** Resolves to a function that reads the series of the route metric. */
async function start(...args: string[]) {
  const port = await freePort();
  const program = cloudControllerManager({ name: 'ccm', version: '1.0.0', providers: [provider] });
  const running = runControllers(cluster, program, {
    args: [
      '--cloud-provider=table',
      '--controllers=route',
      '--cluster-cidr=10.1.0.0/16',
      '--route-reconciliation-period=50ms',
      `--secure-port=${port}`,
      '--bind-address=127.0.0.1',
      '--authorization-always-allow-paths=/metrics',
      ...args,
    ],
  });
  onTestFinished(async () => {
    await running.stop();
  });
  await expect.poll(() => running.output()).toContain('Started controller');
  return async () => {
    const page = await new Promise<string>((resolve, reject) => {
      const url = `https://127.0.0.1:${port}/metrics`;
      get(url, { rejectUnauthorized: false }, (reply) => resolve(text(reply))).on('error', reject);
    });
    return page.match(/(?<=^route_controller_route_sync_total)\S+/gm) ?? [];
  };
}

async function addNode(conditions: object[] = [], name = 'node') {
  const node = await cluster.client.create(Node, {
    metadata: { name },
    spec: { podCIDR: '10.1.1.0/24' },
    status: { conditions },
  } as never);
  onTestFinished(async () => {
    await cluster.client.delete(Node, node);
  });
}

it.each([
  ['1.35', 'CalicoIsUp'],
  ['1.36', 'RouteCreated'],
])("in %s a network plugin's condition ends with the reason %s", async (release, reason) => {
  await addNode([{ type: 'NetworkUnavailable', status: 'False', reason: 'CalicoIsUp' }]);
  const series = await start(`--emulated-version=${release}`);
  await expect.poll(series).toContain('{outcome="noop",trigger="periodic"}');
  const node = await cluster.client.get(Node, { name: 'node' });
  expect(findCondition(node?.status.conditions, 'NetworkUnavailable')?.reason).toBe(reason);
});

it('counts passes by trigger and outcome, and takes the flags of newer releases', async () => {
  const series = await start(
    '--route-reconciliation-period=1h',
    '--webhook-disable-http2-serving',
    '--webhook-tls-cipher-suites=TLS_AES_128_GCM_SHA256',
    '--webhook-tls-curve-preferences=23,29',
    '--webhook-tls-min-version=VersionTLS13',
    '--webhook-tls-sni-cert-key=a.crt,a.key:*.example.com',
  );
  await expect.poll(series).toEqual(['{outcome="noop",trigger="periodic"}']);
  isCloudDown = true;
  await addNode();
  await expect.poll(series).toContain('{outcome="error",trigger="node_change"}');
  isCloudDown = false;
  await expect.poll(series).toContainEqual(expect.stringContaining('outcome="changed"'));
});

it('refreshes as many Nodes at once as --concurrent-node-status-updates says', async () => {
  for (const name of ['a', 'b', 'c']) await addNode([], name);
  await start(
    '--controllers=cloud-node',
    '--concurrent-node-syncs=1',
    '--concurrent-node-status-updates=3',
  );
  await expect.poll(() => askedAbout.size).toBe(3);
});
