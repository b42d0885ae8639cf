import { isRecord, type StringMap } from '@outtree/controller-framework';
import {
  type Container,
  Endpoints,
  EndpointSlice,
  Pod,
  type PodSpec,
  Service,
} from '@outtree/controller-framework/kinds';
import { withoutTriggerTime } from '../fixtures/endpoints.js';
import { NAME, setPods } from '../fixtures/workloads.js';
import type { Scenario, Suite, World } from '../suite.js';

type Endpoint = EndpointSlice['endpoints'][number];

const HTTP = { name: 'http', port: 80, targetPort: 8080, appProtocol: 'http' };

async function createService(
  { client, namespace }: World,
  spec: object = {},
  annotations?: StringMap,
): Promise<void> {
  await client.create(Service, {
    metadata: { namespace, name: NAME, labels: { tier: 'front' }, annotations },
    spec: { selector: { app: NAME }, ports: [HTTP], ...spec },
  });
}

async function createPod(
  { client, namespace }: World,
  name: string,
  spec: Partial<PodSpec> = {},
): Promise<void> {
  await client.create(Pod, {
    metadata: { namespace, name, labels: { app: NAME } },
    spec: { nodeName: 'a', containers: [{ name: 'main', image: 'v1' }], ...spec },
  });
}

async function untilEndpoints(
  world: World,
  count: number,
  test: (endpoint: Endpoint) => unknown = () => true,
): Promise<void> {
  await world.until(`${count} such endpoints`, async () => {
    const slices: { endpoints: readonly Endpoint[] | null }[] = await world.list(EndpointSlice);
    return (
      slices.length > 0 &&
      slices.flatMap(({ endpoints }) => endpoints ?? []).filter(test).length === count
    );
  });
}

const isReady = ({ conditions }: Endpoint): unknown => conditions?.ready;

function scenario(name: string, run: Scenario['run'], more: Partial<Scenario> = {}): Scenario {
  return {
    name,
    compare: [Service, Endpoints, EndpointSlice],
    // Upstream raises these when its own cache is behind.
    ignoreEvents: [
      'FailedToUpdateEndpoint',
      'FailedToCreateEndpoint',
      'FailedToUpdateEndpointSlices',
    ],
    adjust: withoutTriggerTime,
    run,
    ...more,
  };
}

const scenarios = [
  scenario('endpoints follow readiness, labels and the end of pods', async (world) => {
    await createService(world);
    await untilEndpoints(world, 0);
    await world.checkpoint('a placeholder');
    for (const name of ['p', 'q', 'r']) await createPod(world, name);
    await untilEndpoints(world, 3, isReady);
    setPods(world, 'unready', ({ metadata }) => metadata.name === 'p');
    await untilEndpoints(world, 2, isReady);
    await world.checkpoint('one unready');
    setPods(world, 'succeeded', ({ metadata }) => metadata.name === 'q');
    await world.patch(Pod, 'r', { metadata: { labels: { app: 'other' } } });
    await world.patch(Service, NAME, { metadata: { labels: { tier: null, team: 'x' } } });
    await untilEndpoints(world, 1);
    await world.checkpoint('one left');
    await world.kubectl('delete', 'pod/p', 'endpoints/web', '--wait=false');
    await untilEndpoints(world, 0);
  }),
  scenario('terminating endpoints keep serving', async (world) => {
    await createPod(world, 'p');
    await createService(world);
    await untilEndpoints(world, 1, isReady);
    setPods(world, 'ignored');
    await world.kubectl('delete', 'pod', 'p', '--wait=false');
    await untilEndpoints(
      world,
      1,
      ({ conditions }) => conditions?.terminating && conditions.serving,
    );
    await world.checkpoint('terminating');
    await world.patch(Service, NAME, { spec: { publishNotReadyAddresses: true } });
    await untilEndpoints(world, 1, isReady);
  }),
  scenario('dual stack, and back to one family', async (world) => {
    await createPod(world, 'p');
    await createService(world, {
      ipFamilyPolicy: 'RequireDualStack',
      ipFamilies: ['IPv6', 'IPv4'],
    });
    await untilEndpoints(world, 2, isReady);
    await world.checkpoint('both families');
    await world.patch(Service, NAME, { spec: { ipFamilyPolicy: 'SingleStack' } });
    await untilEndpoints(world, 1);
  }),
  scenario('named ports resolve in each pod and its sidecars', async (world) => {
    const serving = (containerPort: number): Container => ({
      name: 'server',
      image: 'v1',
      ports: [{ name: 'admin', containerPort }],
    });
    await createPod(world, 'p', { containers: [serving(1000)] });
    await createPod(world, 'q', {
      initContainers: [{ ...serving(2000), restartPolicy: 'Always' }],
    });
    await createPod(world, 'r', { initContainers: [serving(3000)] });
    await createService(world, { ports: [HTTP, { name: 'admin', port: 81, targetPort: 'admin' }] });
    await untilEndpoints(world, 3, isReady);
  }),
  scenario('a headless Service without ports has host names', async (world) => {
    await createPod(world, 'p', { hostname: 'first', subdomain: NAME });
    await createPod(world, 'q', { hostname: 'second', subdomain: 'other' });
    await createService(world, { clusterIP: 'None', ports: [] });
    await untilEndpoints(world, 2, isReady);
  }),
  scenario(
    'traffic distribution gives hints',
    async (world) => {
      await createPod(world, 'p');
      await createPod(world, 'q', { nodeName: 'b' });
      await createService(world, { trafficDistribution: 'PreferClose' });
      await untilEndpoints(world, 2, ({ hints }) => hints?.forZones);
      await world.checkpoint('by zone');
      await world.patch(Service, NAME, { spec: { trafficDistribution: 'PreferSameNode' } });
      await untilEndpoints(world, 2, ({ hints }) => hints?.forNodes);
      await world.checkpoint('by node');
      await world.patch(Service, NAME, { spec: { trafficDistribution: null } });
      await untilEndpoints(world, 0, ({ hints }) => hints);
    },
    { since: '1.34' },
  ),
  scenario('topology hints need enough endpoints', async (world) => {
    await createPod(world, 'p');
    await createService(world, {}, { 'service.kubernetes.io/topology-mode': 'Auto' });
    await untilEndpoints(world, 1, isReady);
    await world.checkpoint('too few');
    await createPod(world, 'q', { nodeName: 'b' });
    await untilEndpoints(world, 2, ({ hints }) => hints);
  }),
  scenario(
    'many endpoints fill several slices, and lend some to a zone',
    async (world) => {
      for (const name of 'pqrstu') await createPod(world, name);
      await world.until('ready pods', async () =>
        (await world.list(Pod)).every(({ status }) => status.podIP),
      );
      await createService(world, {}, { 'service.kubernetes.io/topology-mode': 'Auto' });
      await untilEndpoints(world, 3, ({ hints }) => hints?.forZones?.[0]?.name === 'b');
    },
    {
      // Upstream picks at random which endpoint goes where.
      adjust(object) {
        withoutTriggerTime(object);
        if (Array.isArray(object.endpoints))
          object.endpoints = object.endpoints.filter(isRecord).map(({ zone }) => zone);
      },
    },
  ),
  scenario('Endpoints without a selector are mirrored', async (world) => {
    const { client, namespace } = world;
    await client.create(Endpoints, {
      metadata: { namespace, name: NAME, labels: { own: 'label' }, annotations: { own: 'note' } },
      subsets: [
        {
          addresses: [{ ip: '192.0.2.1', hostname: 'one' }, { ip: '2001:db8::1' }],
          notReadyAddresses: [{ ip: '192.0.2.2' }],
          ports: [{ name: 'http', port: 80 }],
        },
        { addresses: [{ ip: '192.0.2.3' }], ports: [{ name: 'other', port: 81 }] },
      ],
    });
    await createService(world, { selector: undefined });
    await untilEndpoints(world, 4);
    await world.checkpoint('mirrored');
    await world.patch(Endpoints, NAME, {
      subsets: [{ addresses: [{ ip: '192.0.2.9' }], ports: [{ port: 90 }] }],
    });
    await untilEndpoints(world, 1);
    await world.checkpoint('edited');
    await world.patch(Endpoints, NAME, {
      metadata: { labels: { 'endpointslice.kubernetes.io/skip-mirror': 'true' } },
    });
    await world.until('no slices', async () => (await world.list(EndpointSlice)).length === 0);
  }),
];

export const suite: Suite = {
  manager: 'kcm',
  controllers: ['endpoint', 'endpointslice', 'endpointslicemirroring'],
  cluster: { apiServerFlags: ['--service-cluster-ip-range=10.96.0.0/16,fd00:10:96::/112'] },
  kubelets: { ipFamilies: ['IPv4', 'IPv6'] },
  nodes: 0,
  async flags({ kubelets }) {
    for (const zone of ['a', 'b'])
      await kubelets.addNode(zone, { labels: { 'topology.kubernetes.io/zone': zone } });
    return ['--max-endpoints-per-slice=4'];
  },
  scenarios,
};
