import { isConditionTrue } from '@outtree/controller-framework';
import {
  ConfigMap,
  Node,
  Service,
  ServiceAccount,
  ServiceCIDR,
} from '@outtree/controller-framework/kinds';
import type { Suite, World } from '../suite.js';

const BUNDLE = 'kube-root-ca.crt';

async function addNode(world: World, name: string): Promise<void> {
  await world.kubelets.addNode(name);
  await world.until(
    `the ranges of ${name}`,
    async () => (await world.get(Node, name))?.spec.podCIDRs,
  );
}

async function addRange(world: World, name: string, cidr: string): Promise<ServiceCIDR> {
  await world.client.create(ServiceCIDR, { metadata: { name }, spec: { cidrs: [cidr] } });
  return world.until(`${name} to be ready`, async () => {
    const range = await world.get(ServiceCIDR, name);
    return isConditionTrue(range?.status.conditions, 'Ready') && range;
  });
}

export const suite: Suite = {
  manager: 'kcm',
  controllers: ['root-ca-cert-publisher', 'nodeipam', 'service-cidr-controller'],
  flags: () => [
    '--cloud-provider=external',
    '--allocate-node-cidrs',
    '--cluster-cidr=10.96.0.0/15',
    '--node-cidr-mask-size=0',
    '--service-cluster-ip-range=10.96.0.0/16',
  ],
  serial: true,
  scenarios: [
    {
      name: 'a namespace gets its account and CA, and gets them back',
      compare: [ServiceAccount, ConfigMap],
      adjust(object) {
        // Each cluster has its own CA, and the description is in our words.
        if (object.kind !== 'ConfigMap') return;
        const { data, metadata } = object as unknown as ConfigMap;
        Object.assign(object, {
          data: Object.keys(data ?? {}),
          metadata: { ...metadata, annotations: Object.keys(metadata.annotations ?? {}) },
        });
      },
      async run(world) {
        const original = await world.until('the bundle', () => world.get(ConfigMap, BUNDLE));
        await world.checkpoint('created');
        await world.patch(ConfigMap, BUNDLE, {
          metadata: { annotations: null },
          data: { 'ca.crt': 'forged', extra: '' },
        });
        await world.until(
          'the repair',
          async () =>
            (await world.get(ConfigMap, BUNDLE))?.data?.['ca.crt'] === original.data?.['ca.crt'],
        );
        await world.checkpoint('repaired');
        await world.kubectl(
          'delete',
          'serviceaccount/default',
          `configmap/${BUNDLE}`,
          '--wait=false',
        );
        await world.until(
          'both to return',
          async () => (await world.get(ServiceAccount, 'default')) && world.get(ConfigMap, BUNDLE),
        );
      },
    },
    {
      name: 'Nodes get ranges outside the Service range and around existing ones',
      compare: [Node],
      async run(world) {
        await addNode(world, 'first');
        await world.restartManager({
          whileDown: () =>
            world.client.create(Node, {
              metadata: { name: 'old' },
              spec: { podCIDR: '10.97.2.0/23', podCIDRs: ['10.97.2.0/23'] },
            }),
        });
        for (const name of ['second', 'third']) await addNode(world, name);
      },
    },
    {
      name: 'a dual-stack range is freed only when its Node is gone',
      compare: [Node],
      ignoreEventTypes: ['CIDRNotAvailable'],
      async run(world) {
        await world.restartManager({
          flags: ['--cluster-cidr=fd00:1::/63,10.8.0.0/23'],
          whileDown: () => world.kubectl('delete', 'nodes', '--all'),
        });
        for (const name of ['a', 'b']) await addNode(world, name);
        await world.patch(Node, 'a', { metadata: { finalizers: ['example.com/hold'] } });
        await world.kubectl('delete', 'node', 'a', '--wait=false');
        await world.kubelets.addNode('c');
        await world.until('the refusal', async () =>
          (await world.cluster.kubectl('get', 'events')).includes('CIDRNotAvailable'),
        );
        await world.checkpoint('full');
        await world.patch(Node, 'a', { metadata: { finalizers: null } });
        await world.until(
          'the ranges of c',
          async () => (await world.get(Node, 'c'))?.spec.podCIDRs,
        );
      },
    },
    {
      name: 'a ServiceCIDR stays until another covers its addresses',
      since: '1.33',
      compare: [ServiceCIDR],
      async run(world) {
        const small = await addRange(world, 'small', '10.20.0.0/28');
        await world.checkpoint('ready');
        const service = {
          metadata: { namespace: world.namespace, name: 'web' },
          spec: { clusterIP: '10.20.0.5', ports: [{ port: 80 }] },
        };
        await world.until('the Service', () =>
          world.client.create(Service, service).catch(() => undefined),
        );
        await world.client.delete(ServiceCIDR, small);
        await world.until(
          'the refusal',
          async () =>
            (await world.get(ServiceCIDR, 'small'))?.status.conditions?.[0]?.reason ===
            'Terminating',
        );
        await world.checkpoint('held');
        await addRange(world, 'large', '10.20.0.0/24');
        await world.until('its release', async () => !(await world.get(ServiceCIDR, 'small')));
      },
    },
  ],
};
