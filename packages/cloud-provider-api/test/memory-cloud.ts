// A correct provider with every capability, for the tests of the suite to break.

import type { TestCloud } from '../src/conformance/index.js';
import {
  type Call,
  type CloudNode,
  type CloudProvider,
  type CloudService,
  InstanceNotFoundError,
  InvalidRequestError,
  Labels,
  type ListServices,
  RetryLaterError,
  type Volume,
  VolumeNotFoundError,
} from '../src/index.js';

export type FullProvider = Required<Omit<CloudProvider, 'initialize' | 'close'>>;

const zone = 'north';
const idOf = (node: CloudNode) => node.spec?.providerID ?? `memory://${node.metadata.name}`;

const emptyState = () => ({
  down: false,
  draining: false,
  machines: new Map<string, 'running' | 'shutdown' | 'terminated'>(),
  tags: new Map<string, string>(),
  firewalls: new Map<string, true>(),
  balancers: new Map<string, string>(),
  routes: new Map<string, string>(),
  volumes: new Map<string, Volume>(),
});
type State = ReturnType<typeof emptyState>;

export function memoryCloud(alter: (provider: FullProvider) => CloudProvider): TestCloud {
  let state = emptyState();
  const now = (action: () => unknown) => Promise.resolve(void action());
  return {
    zone,
    unknownProviderID: 'memory://unknown',
    createProvider: () => Promise.resolve(alter(memoryProvider(state))),
    reset: () => now(() => (state = emptyState())),
    startMachine() {
      const name = `node-${state.machines.size}`;
      state.machines.set(`memory://${name}`, 'running');
      return Promise.resolve({ metadata: { name }, spec: { providerID: `memory://${name}` } });
    },
    stopMachine: (node) => now(() => state.machines.set(idOf(node), 'shutdown')),
    terminateMachine: (node) => now(() => state.machines.set(idOf(node), 'terminated')),
    startOutage: () => now(() => (state.down = true)),
    snapshot: () => Promise.resolve(structuredClone({ ...state, draining: false })),
    wait: () => now(() => (state.draining = false)),
  };
}

function memoryProvider(state: State): FullProvider {
  const { machines, tags, firewalls, balancers, routes, volumes } = state;

  async function reach(call: Call) {
    call.signal.throwIfAborted();
    await (state.down ? Promise.reject(new Error('unavailable')) : Promise.resolve());
  }

  /** Deletes the entry when there is no value. */
  async function put<T>(table: Map<string, T>, name: string, value: T | undefined, call: Call) {
    await reach(call);
    if (table.get(name) === value) return;
    await call.change({ action: 'update', resource: 'entry', name }, () =>
      Promise.resolve(value === undefined ? table.delete(name) : table.set(name, value)),
    );
  }

  async function liveMachine(node: CloudNode, call: Call) {
    await reach(call);
    if ((machines.get(idOf(node)) ?? 'terminated') !== 'terminated') return idOf(node);
    throw new InstanceNotFoundError(node.metadata.name);
  }

  async function describe(id: string, call: Call) {
    await reach(call);
    return volumes.get(id) ?? Promise.reject(new VolumeNotFoundError(id));
  }

  async function deleteBalancer(uid: string, call: Call) {
    if (balancers.has(uid) && !call.planning) state.draining = true;
    await put(balancers, uid, undefined, call);
    if (state.draining) throw new RetryLaterError('draining', 60_000);
    await put(firewalls, uid, undefined, call);
  }

  async function listOrphans(listServices: ListServices) {
    const owned = (await listServices()).map(({ metadata }) => metadata.uid);
    const unowned = [...firewalls.keys()].filter((uid) => !owned.includes(uid));
    return unowned.map((id) => ({ resource: 'load balancer', id }));
  }

  const ingressOf = (service: CloudService) => [{ hostname: service.metadata.uid }];

  return {
    instances: {
      metadata: async (node, call) => ({
        providerID: await liveMachine(node, call),
        addresses: [{ type: 'Hostname', address: node.metadata.name }],
      }),
      async state(node, call) {
        await reach(call);
        if (!idOf(node).startsWith('memory:')) return 'foreign';
        return machines.get(idOf(node)) ?? 'not-found';
      },
    },
    zones: { placement: (node, call) => liveMachine(node, call).then(() => ({ zone })) },
    instanceTags: {
      async add(node, added, call) {
        for (const key in added) await put(tags, idOf(node) + key, added[key], call);
        return true;
      },
      async remove(node, removed, call) {
        for (const key in removed) await put(tags, idOf(node) + key, undefined, call);
      },
    },
    loadBalancers: {
      async get(service, call) {
        await reach(call);
        return balancers.has(service.metadata.uid) ? ingressOf(service) : undefined;
      },
      async ensure(service, nodes, call) {
        const { metadata, spec } = service;
        if (!spec?.ports?.length) throw new InvalidRequestError('no ports');
        await put(firewalls, metadata.uid, true, call);
        await put(balancers, metadata.uid, JSON.stringify([spec.ports, nodes.map(idOf)]), call);
        return { ingress: ingressOf(service), unapplied: [] };
      },
      delete: (service, call) => deleteBalancer(service.metadata.uid, call),
    },
    routes: {
      ipFamilies: ['IPv6'],
      async list(nodes, call) {
        await reach(call);
        return [...routes].map(([destinationCidr, target]) => ({
          destinationCidr,
          nodeName: nodes.find((node) => idOf(node) === target)?.metadata.name,
          blackhole: machines.get(target) !== 'running',
        }));
      },
      create: (node, range, call) => put(routes, range, idOf(node), call),
      delete: (route, call) => put(routes, route.destinationCidr, undefined, call),
    },
    volumes: {
      describe,
      async create({ name, sizeGiB }, call) {
        const volume = volumes.get(name) ?? { id: name, sizeGiB, zone, attachments: [] };
        await put(volumes, name, volume, call);
        return volume;
      },
      async attach(id, node, call) {
        const volume = await describe(id, call);
        const wanted = { providerID: idOf(node), device: `/dev/${id}`, state: 'attached' } as const;
        if (volume.attachments.some((held) => held.providerID !== idOf(node))) {
          throw new Error('in use');
        }
        await put(volumes, id, { ...volume, attachments: [wanted] }, call);
        return wanted.device;
      },
      async detach(id, node, call) {
        const volume = await describe(id, call);
        const attachments = volume.attachments.filter((held) => held.providerID !== idOf(node));
        await put(volumes, id, { ...volume, attachments }, call);
      },
      async resize(id, wanted, call) {
        const volume = await describe(id, call);
        const sizeGiB = Math.max(wanted, volume.sizeGiB);
        await put(volumes, id, { ...volume, sizeGiB }, call);
        return sizeGiB;
      },
      delete: (id, call) => put(volumes, id, undefined, call),
      labels: async (id, call) => ({ [Labels.zone]: (await describe(id, call)).zone }),
    },
    diagnostics: {
      diagnose: () => Promise.resolve([{ check: 'cloud', status: 'ok', message: 'it answers' }]),
    },
    orphans: {
      list: listOrphans,
      async delete(given, listServices, call) {
        const fresh = await listOrphans(listServices);
        const orphans = fresh.filter(({ id }) => given.some((orphan) => orphan.id === id));
        for (const { id } of orphans) await deleteBalancer(id, call);
        return orphans;
      },
    },
  };
}
