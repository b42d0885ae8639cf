// A cloud made of files. `--cloud-config` lists its machines, and its load balancers and routes are
// written beside that file.

import {
  CloudConfigError,
  type CloudNode,
  flagValues,
  InstanceNotFoundError,
  type Instances,
  type ProviderDefinition,
  type Routes,
  type Zones,
} from '@outtree/cloud-provider-api';
import { type Account, type Inventory, type Machine, readInventory, Resources } from './files.js';
import { loadBalancers } from './load-balancers.js';
import { findMachine, providerIdOf, SCHEME } from './machines.js';

const flags = {
  'file-cloud-domain': {
    help: "The domain of the load balancers' host names.",
    default: 'file-cloud.test',
    validate: (domain: string) => (/^[a-z\d.-]+$/.test(domain) ? undefined : 'is no DNS name'),
  },
};

export const fileCloud: ProviderDefinition = {
  name: 'file-cloud',
  flags,
  async create(environment, call) {
    const { config, clusterName } = environment;
    if (!config) throw new CloudConfigError('set --cloud-config to a JSON file of machines');
    const { path } = config;
    await readInventory(path, call);
    const account = { inventoryPath: path, clusterName };
    return {
      instances: instances(path),
      zones: zones(path),
      loadBalancers: loadBalancers(account, flagValues(flags, environment)['file-cloud-domain']),
      routes: routes(account),
    };
  },
};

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

function routes(account: Account): Routes {
  const table = new Resources<{ destinationCidr: string; target: string }>(account, 'route');
  return {
    ipFamilies: ['IPv4', 'IPv6'],
    async list(nodes, call) {
      const inventory = await readInventory(account.inventoryPath, call);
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
