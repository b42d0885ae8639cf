import { Node } from '@outtree/controller-framework/kinds';
import { expect, it } from 'vitest';
import { cluster, proxy, runKcm, useCluster } from './cluster.js';
import { metricsEndpoint } from './support.js';

useCluster();

const ALLOCATE = [
  '--allocate-node-cidrs=True',
  '--cluster-cidr=10.0.0.0/22',
  '--cloud-provider=external',
];

const run = (...args: string[]) => runKcm(args);

it.each([
  ['node-ipam-controller', ['--controllers=nodeipam'], '--allocate-node-cidrs is not set'],
  [
    'node-ipam-controller',
    [...ALLOCATE, '--controllers=*,-nodeipam'],
    '--controllers turns it off',
  ],
  [
    'node-route-controller',
    ['--controllers=route,service,cloud-node-lifecycle'],
    'it runs only in a cloud controller manager',
  ],
])('logs why %s is skipped under %j', async (name, args, reason) => {
  const running = run(...args);
  await expect
    .poll(() => running.output())
    .toContain(`"Skipping controller" controller="${name}" reason="${reason}"`);
});

it('gives no range twice when replies are lost and the watch is behind', async () => {
  const { args, scrape } = await metricsEndpoint();
  const running = run(...ALLOCATE, '--controllers=nodeipam', ...args);
  await expect.poll(() => running.output()).toContain('Started controller');
  const stopLosing = proxy.intercept(({ verb }) => (verb === 'patch' ? 'lose-reply' : undefined));
  const ranges = async () =>
    (await cluster.client.list(Node)).map(({ spec }) => spec.podCIDR).sort();
  for (const name of ['a', 'b']) await cluster.client.create(Node, { metadata: { name } });
  await expect.poll(ranges).toEqual(['10.0.0.0/24', '10.0.1.0/24']);

  const release = proxy.holdWatches('nodes');
  stopLosing();
  for (const name of ['c', 'd', 'e']) await cluster.client.create(Node, { metadata: { name } });
  release();
  await expect
    .poll(ranges)
    .toEqual(['10.0.0.0/24', '10.0.1.0/24', '10.0.2.0/24', '10.0.3.0/24', undefined]);
  await expect.poll(() => cluster.kubectl('get', 'events')).toContain('CIDRNotAvailable');

  const usage = async () => (await scrape()).filter((line) => /^node_ipam_(?!.*tries)/.test(line));
  const full = [
    'node_ipam_controller_cidrset_cidrs_allocations_total{clusterCIDR="10.0.0.0/22"} 4',
    'node_ipam_controller_cidrset_cidrs_releases_total{clusterCIDR="10.0.0.0/22"} 0',
    'node_ipam_controller_cidrset_usage_cidrs{clusterCIDR="10.0.0.0/22"} 1',
    'node_ipam_controller_cirdset_max_cidrs{clusterCIDR="10.0.0.0/22"} 4',
  ];
  expect([await usage(), await usage()]).toEqual([full, full]);
});
