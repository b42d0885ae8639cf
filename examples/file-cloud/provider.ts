// A cloud made of files. `--cloud-config` lists its machines, and its load balancers and routes are
// written beside that file.

import {
  type Call,
  CloudConfigError,
  type CloudNode,
  type CloudService,
  type Ingress,
  InstanceNotFoundError,
  type Instances,
  InvalidRequestError,
  type LoadBalancers,
  type ProviderDefinition,
  type Routes,
  type Zones,
} from '@outtree/cloud-provider-api';
import { type Inventory, type Machine, readInventory, Resources } from './files.js';

const SCHEME = 'file-cloud://';

export const fileCloud: ProviderDefinition = {
  name: 'file-cloud',
  async create({ config }, call) {
    if (!config) throw new CloudConfigError('set --cloud-config to a JSON file of machines');
    const { path } = config;
    await readInventory(path, call);
    return {
      instances: instances(path),
      zones: zones(path),
      loadBalancers: loadBalancers(path),
      routes: routes(path),
    };
  },
};

function providerIdOf({ metadata, spec }: CloudNode): string {
  return spec?.providerID ?? SCHEME + metadata.name;
}

function findMachine({ machines }: Inventory, providerID: string): Machine | undefined {
  return machines.find(({ name }) => SCHEME + name === providerID);
}

function liveMachine(inventory: Inventory, node: CloudNode): Machine {
  const machine = findMachine(inventory, providerIdOf(node));
  if (machine && machine.state !== 'terminated') return machine;
  throw new InstanceNotFoundError(`no machine is ${providerIdOf(node)}`);
}

function instances(path: string): Instances {
  return {
    async metadata(node, call) {
      const { name, ip } = liveMachine(await readInventory(path, call), node);
      return { providerID: SCHEME + name, addresses: [{ type: 'InternalIP', address: ip }] };
    },
    async state(node, call) {
      const providerID = providerIdOf(node);
      if (!providerID.startsWith(SCHEME)) return 'foreign';
      return findMachine(await readInventory(path, call), providerID)?.state ?? 'not-found';
    },
  };
}

function zones(path: string): Zones {
  return {
    async placement(node, call) {
      const inventory = await readInventory(path, call);
      return { region: inventory.region, zone: liveMachine(inventory, node).zone };
    },
  };
}

function loadBalancers(path: string): LoadBalancers {
  const balancers = new Resources<{ listeners: string[]; backends: string[] }>(
    path,
    'load-balancer',
  );
  const ingressOf = ({ metadata }: CloudService): Ingress[] => [
    { hostname: `${metadata.uid}.file-cloud.test` },
  ];

  async function addressesOf(nodes: readonly CloudNode[], call: Call): Promise<string[]> {
    const inventory = await readInventory(path, call);
    return nodes.flatMap((node) => findMachine(inventory, providerIdOf(node))?.ip ?? []).sort();
  }

  return {
    async get(service, call) {
      return (await balancers.get(service.metadata.uid, call)) && ingressOf(service);
    },
    async ensure(service, nodes, call) {
      const listeners = (service.spec?.ports ?? []).flatMap(({ protocol, port, nodePort }) =>
        nodePort ? `${protocol ?? 'TCP'} ${port} -> ${nodePort}` : [],
      );
      if (listeners.length === 0) throw new InvalidRequestError('give the Service a node port');
      const backends = await addressesOf(nodes, call);
      await balancers.set(service.metadata.uid, { listeners, backends }, call);
      return { ingress: ingressOf(service), unapplied: [] };
    },
    delete: (service, call) => balancers.set(service.metadata.uid, undefined, call),
  };
}

function routes(path: string): Routes {
  const table = new Resources<{ destinationCidr: string; target: string }>(path, 'route');
  return {
    ipFamilies: ['IPv4', 'IPv6'],
    async list(nodes, call) {
      const inventory = await readInventory(path, call);
      return (await table.list(call)).map((route) => ({
        ...route,
        nodeName: nodes.find((node) => providerIdOf(node) === route.target)?.metadata.name,
        blackhole: (findMachine(inventory, route.target)?.state ?? 'terminated') === 'terminated',
      }));
    },
    create: (node, destinationCidr, call) =>
      table.set(destinationCidr, { destinationCidr, target: providerIdOf(node) }, call),
    delete: (route, call) => table.set(route.destinationCidr, undefined, call),
  };
}
