import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import {
  defineKind,
  isConditionTrue,
  type KubeObject,
  parseSelector,
  Quantity,
  timestamp,
} from '@outtree/controller-framework';
import { type Condition, Pod, Service } from '@outtree/controller-framework/kinds';
import { type TestCluster, waitFor } from '@outtree/controller-framework/testing';

const APIService = defineKind<KubeObject & { spec: object; status?: { conditions?: Condition[] } }>(
  {
    apiVersion: 'apiregistration.k8s.io/v1',
    kind: 'APIService',
    plural: 'apiservices',
    namespaced: false,
  },
);
const RESOURCE = 'metrics.k8s.io';
const EXTERNAL = 'external.metrics.k8s.io';
const VERSIONS = {
  [RESOURCE]: 'v1beta1',
  [EXTERNAL]: 'v1beta1',
  'custom.metrics.k8s.io': 'v1beta2',
};

/** Gives a metric's value, or nothing if it has none. `metric` is `cpu` for any resource. */
type MetricSource = (
  namespace: string,
  metric: string,
) => string | undefined | Promise<string | undefined>;

/**
 * Serves the three metrics APIs on loopback, behind real APIServices. The pods of a request share
 * the value equally, as they would share a load.
 */
export async function startMetricsServer(
  cluster: TestCluster,
  source: MetricSource,
): Promise<void> {
  const tls = {
    cert: readFileSync(cluster.caFile),
    key: readFileSync(join(cluster.folder, 'apiserver.key')),
  };
  const server = createServer(tls, (request, response) => {
    const reply = (code: number, body: unknown): void =>
      void response
        .writeHead(code, { 'content-type': 'application/json' })
        .end(JSON.stringify(body));
    answer(cluster, source, new URL(request.url ?? '', 'https://localhost')).then(
      (body) => reply(body ? 200 : 404, body ?? {}),
      (error: unknown) => reply(500, String(error)),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cluster.onStop(() => server.close().closeAllConnections());

  const { client } = cluster;
  const name = { namespace: 'kube-system', name: 'metrics' };
  await client.create(Service, {
    metadata: name,
    spec: { type: 'ExternalName', externalName: '127.0.0.1' },
  });
  const service = { ...name, port: (server.address() as AddressInfo).port };
  for (const [group, version] of Object.entries(VERSIONS)) {
    const { metadata } = await client.create(APIService, {
      metadata: { name: `${version}.${group}` },
      spec: {
        group,
        version,
        service,
        insecureSkipTLSVerify: true,
        groupPriorityMinimum: 100,
        versionPriority: 100,
      },
    });
    await waitFor(group, async () =>
      isConditionTrue((await client.get(APIService, metadata))?.status?.conditions, 'Available'),
    );
  }
}

async function answer(
  { client }: TestCluster,
  source: MetricSource,
  url: URL,
): Promise<object | undefined> {
  const [, root, group, version, , namespace, ...rest] = url.pathname
    .split('/')
    .map(decodeURIComponent);
  if (root !== 'apis' || !group || !version) return undefined;
  const apiVersion = `${group}/${version}`;
  if (!namespace) {
    const resources = [
      { name: 'samples', singularName: '', namespaced: true, kind: 'Sample', verbs: ['get'] },
    ];
    return { kind: 'APIResourceList', apiVersion: 'v1', groupVersion: apiVersion, resources };
  }
  const metric = group === RESOURCE ? 'cpu' : (rest.at(-1) ?? '');
  const total = await source(namespace, metric);
  const list = (kind: string, items: object[]): object => ({
    kind,
    apiVersion,
    metadata: {},
    items: total === undefined ? [] : items,
  });
  // Ahead of the clock, so that no sample dates from before its pod was ready.
  const time = timestamp(Date.now() + 60_000);
  if (group === EXTERNAL)
    return list('ExternalMetricValueList', [{ metricName: metric, timestamp: time, value: total }]);
  const custom = (name: string | undefined, value: string | undefined): object => ({
    describedObject: { namespace, name },
    metric: { name: metric },
    timestamp: time,
    value,
  });
  if (rest[0] !== 'pods') return list('MetricValueList', [custom(rest[1], total)]);

  const pods = await client.list(Pod, {
    namespace,
    labelSelector: parseSelector(url.searchParams.get('labelSelector') ?? ''),
  });
  const share = `${Math.floor(Number(Quantity.parse(total ?? 0).millis) / pods.length)}m`;
  if (group !== RESOURCE)
    return list(
      'MetricValueList',
      pods.map(({ metadata }) => custom(metadata.name, share)),
    );
  return list(
    'PodMetricsList',
    pods.map(({ metadata, spec }) => ({
      metadata: { namespace, name: metadata.name },
      timestamp: time,
      window: '1s',
      containers: spec.containers.map(({ name }) => ({
        name,
        usage: { cpu: share, memory: share },
      })),
    })),
  );
}
