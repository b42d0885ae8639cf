// A cloud in memory, with every hook, for the tests of the suite.

import type { TestCloud } from '../src/conformance/index.js';
import type { CloudNode, CloudProvider } from '../src/index.js';
import { type Api, emptyState, type Machine, memoryApi } from './memory-api.js';
import { type FullProvider, idOf, INVALID, memoryProvider } from './memory-provider.js';

/** Plants a bug, by changing the provider or the client under it. It runs at each start. */
export type Plant = (provider: FullProvider, api: Api) => unknown;

const zone = 'north';

export function memoryCloud(
  plant?: Plant,
  choose = (provider: FullProvider): CloudProvider => provider,
): { plain: TestCloud; hooked: TestCloud } {
  let state = emptyState();
  const now = (action: () => unknown) => Promise.resolve(void action());
  const machineOf = (node: CloudNode) => state.tables.machines.get(idOf(node))!;
  const setState = (next: Machine['state']) => (node: CloudNode) =>
    now(() => (machineOf(node).state = next));

  const clusterOf = (cluster: string, place = zone) => ({
    createProvider() {
      const api = memoryApi(state, cluster);
      const provider = memoryProvider(api);
      plant?.(provider, api);
      return Promise.resolve(choose(provider));
    },
    startMachine() {
      const { machines } = state.tables;
      const [name, ip] = [`node-${machines.size}`, `192.0.2.${machines.size}`];
      machines.set(`memory://${name}`, { cluster, name, ip, zone: place, state: 'running' });
      return Promise.resolve({ metadata: { name }, spec: { providerID: `memory://${name}` } });
    },
  });

  const plain: TestCloud = {
    zone,
    unknownProviderID: 'memory://unknown',
    ...clusterOf('ours'),
    reset: () => now(() => (state = emptyState())),
    stopMachine: setState('shutdown'),
    terminateMachine: setState('terminated'),
    startOutage: () => now(() => (state.before = () => Promise.reject(new Error('unavailable')))),
    snapshot: () => Promise.resolve(structuredClone(state.tables)),
    wait: () => now(() => (state.draining = false)),
  };
  const hooked: Required<Omit<TestCloud, 'serviceAnnotations' | 'wait'>> = {
    ...plain,
    ignoredFields: [],
    invalidAnnotations: { [INVALID]: 'yes' },
    startMachineElsewhere: async () => ({
      node: await clusterOf('ours', 'south').startMachine(),
      zone: 'south',
    }),
    describeMachine: (node) =>
      Promise.resolve({
        addresses: [{ type: 'InternalIP', address: machineOf(node).ip }],
        instanceType: 'small',
        region: 'earth',
      }),
    describeLoadBalancer: () =>
      Promise.resolve({
        listeners: [...state.tables.listeners.values()],
        backends: [...state.tables.backends.values()].map((id) => id.replace('memory://', '')),
      }),
    addCluster: () => Promise.resolve(clusterOf('theirs')),
    shortenPages: () => Promise.resolve((state.pageLength = 1)),
    interceptRequests: (before) => void (state.before = before),
  };
  return { plain, hooked };
}
