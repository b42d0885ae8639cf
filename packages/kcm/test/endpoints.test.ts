import { annotationOf, type Kind } from '@outtree/controller-framework';
import { Endpoints, EndpointSlice, Node, Pod, Service } from '@outtree/controller-framework/kinds';
import { borrowCluster, type TestCluster } from '@outtree/controller-framework/testing';
import { beforeAll, beforeEach, expect, it } from 'vitest';
import { metricsEndpoint, runKcmOn } from './support.js';

let cluster: TestCluster;
let namespace: string;

beforeAll(async () => {
  cluster = await borrowCluster();
  return () => cluster.stop();
});
beforeEach(async () => {
  namespace = await cluster.createNamespace();
});

function addService(name: string, spec: object = { selector: { app: name } }) {
  return cluster.client.create(Service, {
    metadata: { namespace, name },
    spec: { ports: [{ port: 80 }], ...spec },
  });
}

it('deletes the Endpoints of a Service that is gone, but no lock and none that awaits its Service', async () => {
  const { client } = cluster;
  const names = async () =>
    (await client.list(Endpoints, { namespace })).map(({ metadata }) => metadata.name);
  const annotations = { 'control-plane.alpha.kubernetes.io/leader': '{}' };
  await client.create(Endpoints, { metadata: { namespace, name: 'lock', annotations } });
  await client.create(Endpoints, { metadata: { namespace, name: 'left-over' } });
  runKcmOn(cluster, { args: ['--controllers=endpoint'] });
  await expect.poll(names).toEqual(['lock']);

  await client.create(Endpoints, { metadata: { namespace, name: 'early' } });
  const service = await addService('web');
  await expect.poll(names).toEqual(['early', 'lock', 'web']);
  await client.delete(Service, service);
  await expect.poll(names).toEqual(['early', 'lock']);
});

it('stamps each write with the time of its cause, and measures the slices', async () => {
  const { client } = cluster;
  await client.create(Node, { metadata: { name: 'node' } });
  const pod = await client.create(Pod, {
    metadata: { namespace, name: 'web', labels: { app: 'web' } },
    spec: { nodeName: 'node', containers: [{ name: 'main', image: 'v1' }] },
  });
  const setReady = (status: string, lastTransitionTime: string) => {
    const conditions = [{ type: 'Ready', status, lastTransitionTime }];
    const patch = { status: { podIPs: [{ ip: '10.1.0.1' }], conditions } };
    return client.patch(Pod, pod, patch, { subresource: 'status' });
  };
  await setReady('True', '2020-01-01T00:00:00Z');
  const service = await addService('web');
  const { args, scrape } = await metricsEndpoint();
  runKcmOn(cluster, {
    args: ['--controllers=endpoint,endpointslice,endpointslicemirroring', ...args],
  });
  const stamps = async () => {
    const lists = [Endpoints, EndpointSlice].map((kind: Kind) => client.list(kind, { namespace }));
    return (await Promise.all(lists))
      .flat()
      .map((each) => annotationOf(each, 'endpoints.kubernetes.io/last-change-trigger-time'));
  };
  await expect.poll(stamps).toEqual(Array(2).fill(service.metadata.creationTimestamp));
  await setReady('False', '2020-01-02T00:00:00Z');
  await expect.poll(stamps).toEqual(Array(2).fill('2020-01-02T00:00:00Z'));
  // An edit of the Service has no known time, and the old one would pass for a long delay.
  await client.patch(Service, service, {
    spec: { trafficDistribution: 'PreferClose' },
    metadata: { labels: { edited: 'yes' } },
  });
  await expect.poll(stamps).toEqual([undefined, undefined]);

  await addService('manual', {});
  await client.create(Endpoints, {
    metadata: { namespace, name: 'manual' },
    subsets: [{ addresses: [{ ip: '10.2.0.1' }, { ip: '10.2.0.2' }], ports: [{ port: 80 }] }],
  });
  await expect
    .poll(scrape)
    .toEqual(
      expect.arrayContaining([
        'endpoint_slice_controller_changes{operation="create"} 1',
        'endpoint_slice_controller_changes{operation="update"} 2',
        'endpoint_slice_controller_endpoints_added_per_sync_sum 1',
        'endpoint_slice_controller_endpoints_desired 1',
        'endpoint_slice_controller_num_endpoint_slices 1',
        'endpoint_slice_controller_services_count_by_traffic_distribution{traffic_distribution="PreferClose"} 1',
        'endpoint_slice_mirroring_controller_changes{operation="create"} 1',
        'endpoint_slice_mirroring_controller_endpoints_desired 2',
      ]),
    );
});
