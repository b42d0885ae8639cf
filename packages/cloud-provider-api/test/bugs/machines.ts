// Bugs in instances, zones and tags.

import {
  type Call,
  type CloudNode,
  type InstanceMetadata,
  InstanceNotFoundError,
  type InstanceState,
  type Placement,
} from '../../src/index.js';
import { broken, type Bug, remembering } from './planting.js';

const answering = (edit: (found: InstanceMetadata) => Partial<InstanceMetadata>) =>
  broken('instances', (good) => ({
    metadata: (node, call) =>
      good.metadata(node, call).then((found) => ({ ...found, ...edit(found) })),
  }));

const asking = (edit: (node: CloudNode) => CloudNode) =>
  broken('instances', (good) => ({
    metadata: (node, call) => good.metadata(edit(node), call),
    state: (node, call) => good.state(edit(node), call),
  }));

const calling = (actual: InstanceState, said: InstanceState) =>
  broken('instances', (good) => ({
    state: (node, call) =>
      good.state(node, call).then((state) => (state === actual ? said : state)),
  }));

const placing = (wrong: Placement) =>
  broken('zones', (good) => ({
    placement: async (node, call) => ({ ...(await good.placement(node, call)), ...wrong }),
  }));

export const machineBugs: Bug[] = [
  [
    'gives every Node the first machine',
    asking(() => ({ metadata: { name: 'node-0' } })),
    /tells machines apart|finds a new Node|its own addresses/,
  ],
  [
    'goes by the name, and not the provider ID',
    asking(({ metadata }) => ({ metadata })),
    /provider ID decides/,
  ],
  [
    'needs a provider ID',
    asking(({ metadata, spec }) => ({
      metadata,
      spec: { providerID: spec?.providerID ?? 'memory://' },
    })),
    /finds a new Node|without its provider ID/,
  ],
  ['calls a stopped machine terminated', calling('shutdown', 'terminated'), /state follows/],
  ['calls a stopped machine running', calling('shutdown', 'running'), /state follows/],
  ['calls a terminated machine stopped', calling('terminated', 'shutdown'), /state follows/],
  ['calls an unknown machine terminated', calling('not-found', 'terminated'), /nor a foreign/],
  ['calls a foreign machine missing', calling('foreign', 'not-found'), /nor a foreign/],
  [
    'says that machines leave no record, though they do',
    broken('instances', () => ({ endsWithoutRecord: () => true })),
    /state follows/,
  ],
  [
    'caches the state of machines',
    broken('instances', (good) => ({ state: remembering(good.state) })),
    /state follows|just had an answer/,
  ],
  [
    'lists the machines only once',
    broken('instances', (_, api) => {
      const list = remembering((call: Call) => api.list('machines', '', call));
      return {
        state: async (node, call) =>
          (await list(call)).get(node.spec?.providerID ?? '')?.state ?? 'not-found',
      };
    }),
    /new machine at once/,
  ],
  [
    'finds only running machines',
    broken('instances', (good) => ({
      metadata: async (node, call) =>
        (await good.state(node, call)) === 'running'
          ? good.metadata(node, call)
          : Promise.reject(new InstanceNotFoundError()),
    })),
    /finds a stopped machine/,
  ],
  [
    'gives an address twice',
    answering(({ addresses }) => ({ addresses: [...addresses, ...addresses] })),
    /its own addresses/,
  ],
  [
    'gives an empty external IP',
    answering(({ addresses }) => ({
      addresses: [...addresses, { type: 'ExternalIP', address: '' }],
    })),
    /its own addresses/,
  ],
  [
    'misspells a type of address',
    answering(({ addresses }) => ({
      addresses: addresses.map((each) => ({ ...each, type: each.type.toLowerCase() })),
    })),
    /its own addresses/,
  ],
  [
    'gives a type that is no label value',
    answering(() => ({ instanceType: '2 CPUs' })),
    /its own addresses/,
  ],
  ['gives no type', answering(() => ({ instanceType: undefined })), /type and addresses/],
  [
    'gives the primary address last',
    answering(({ addresses }) => ({ addresses: addresses.toReversed() })),
    /type and addresses/,
  ],
  [
    'calls an internal IP external',
    answering(({ addresses }) => ({
      addresses: addresses.map((each) => ({
        ...each,
        type: each.type.replace('Internal', 'External'),
      })),
    })),
    /type and addresses/,
  ],
  [
    'sets a reserved label',
    placing({ labels: { 'node.k8s.io/rack': '1' } }),
    /Kubernetes reserves/,
  ],
  ['sets a label that is not valid', placing({ labels: { rack: 'row 1' } }), /Kubernetes reserves/],
  ['gives the region for the zone', placing({ zone: 'earth' }), /placement gives the zone/],
  ['gives the zone for the region', placing({ region: 'north' }), /machine's region/],
  ["gives its own zone for every machine's", placing({ zone: 'north' }), /its own zone/],
  [
    'untags only machines that exist',
    broken('instanceTags', () => ({ remove: () => Promise.reject(new InstanceNotFoundError()) })),
    /remove succeeds when/,
  ],
  [
    'removes tags that it was not given',
    broken('instanceTags', (good) => ({
      remove: (node, tags, call) => good.remove(node, { ...tags, kept: '' }, call),
    })),
    /only the given tags/,
  ],
  [
    'adds only the first tag',
    broken('instanceTags', (good) => ({
      add: (node, tags, call) =>
        good.add(node, Object.fromEntries(Object.entries(tags).slice(0, 1)), call),
    })),
    /sets each tag/,
  ],
  [
    'tags a machine only once',
    broken('instanceTags', (good) => ({ add: remembering(good.add) })),
    /replaces an old value/,
  ],
];
