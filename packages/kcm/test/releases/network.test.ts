import { Endpoints, EndpointSlice, Pod, Service } from '@outtree/controller-framework/kinds';
import { Kubelets } from '@outtree/controller-framework/testing';
import { beforeAll, expect, it } from 'vitest';
import { endpointsIn } from '../../src/controllers/network/slices/packing.js';
import { cluster, startKcm, useCluster } from '../cluster.js';

useCluster();

beforeAll(async () => {
  await new Kubelets(cluster).addNode('node', { labels: { 'topology.kubernetes.io/zone': 'a' } });
});

async function serve(spec = {}, annotations = {}) {
  const { client } = cluster;
  const [namespace, labels] = [await cluster.createNamespace(), { app: 'web' }];
  const metadata = { namespace, name: 'web', labels, annotations };
  await client.create(Pod, {
    metadata,
    spec: { nodeName: 'node', containers: [{ name: 'a', image: 'a' }] },
  });
  await client.create(Service, {
    metadata,
    spec: { selector: labels, ports: [{ port: 80 }], ...spec },
  });
  return metadata;
}

it.each([
  ['1.32', {}],
  ['1.33', { 'endpoints.kubernetes.io/managed-by': 'endpoint-controller' }],
])('in %s Endpoints have the labels of their Service and %j', async (release, own) => {
  const web = await serve();
  await startKcm(['--controllers=endpoint', `--emulated-version=${release}`]);
  await expect
    .poll(async () => (await cluster.client.get(Endpoints, web))?.metadata.labels)
    .toEqual({ app: 'web', ...own });
});

const IN_ZONE = { forZones: [{ name: 'a' }] };

it.each([
  ['1.34', '', 'PreferSameZone', IN_ZONE],
  ['1.33', '', 'PreferSameZone', undefined],
  ['1.32', '', 'PreferClose', IN_ZONE],
  ['1.32', 'ServiceTrafficDistribution=false', 'PreferClose', undefined],
])(
  'in %s with the gates %j, %s gives the hints %j',
  async (release, gates, trafficDistribution, hints) => {
    const { namespace } = await serve({ trafficDistribution });
    await startKcm([
      '--controllers=endpointslice',
      `--emulated-version=${release}`,
      `--feature-gates=${gates}`,
    ]);
    await expect
      .poll(async () =>
        (await cluster.client.list(EndpointSlice, { namespace }))
          .flatMap(endpointsIn)
          .map((each) => each.hints),
      )
      .toEqual([hints]);
  },
);

it.each([true, false])(
  'in 1.32 tries to balance zones=%s, as TopologyAwareHints says',
  async (isOn) => {
    const { namespace } = await serve({}, { 'service.kubernetes.io/topology-mode': 'Auto' });
    const running = await startKcm([
      '--controllers=endpointslice',
      '--emulated-version=1.32',
      `--feature-gates=TopologyAwareHints=${isOn}`,
    ]);
    await expect.poll(() => cluster.client.list(EndpointSlice, { namespace })).toHaveLength(1);
    // With one zone, the attempt ends in this warning.
    const isWarned = async () =>
      (await cluster.kubectl('get', 'events', '-n', namespace)).includes('HintsDisabled');
    await expect.poll(isWarned).toBe(isOn);
    await running.stop();
    expect(await isWarned()).toBe(isOn);
  },
);
