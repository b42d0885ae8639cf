// A correct provider with every capability, for the tests of the suite to break.

import {
  Annotations,
  type Call,
  ChangeHeldError,
  type CloudNode,
  type CloudProvider,
  type CloudService,
  type Finding,
  InstanceNotFoundError,
  InvalidRequestError,
  Labels,
  type ListServices,
  RetryLaterError,
  VolumeNotFoundError,
} from '../src/index.js';
import type { Api } from './memory-api.js';

type Capabilities = Required<Omit<CloudProvider, 'initialize' | 'close'>>;
export type FullProvider = { [Name in keyof Capabilities]: Required<Capabilities[Name]> };

export const INVALID = 'memory.test/invalid';
export const idOf = (node: CloudNode) => node.spec?.providerID ?? `memory://${node.metadata.name}`;

export function memoryProvider(api: Api): FullProvider {
  const findMachine = async (node: CloudNode, call: Call) =>
    (await api.list('machines', '', call)).get(idOf(node));

  async function liveMachine(node: CloudNode, call: Call) {
    const machine = await findMachine(node, call);
    if (machine && machine.state !== 'terminated') return machine;
    throw new InstanceNotFoundError(node.metadata.name);
  }

  async function listOrphans(listServices: ListServices, call: Call) {
    const firewalls = [...(await api.list('firewalls', api.scope, call))];
    const owned = (await listServices()).map((service) => api.nameOf(service));
    return firewalls.flatMap(([id, { service }]) =>
      owned.includes(id) ? [] : { resource: 'load balancer', id, service },
    );
  }

  async function check(_: unknown, call: Call): Promise<Finding[]> {
    await api.request(call);
    return [{ check: 'cloud', status: 'ok', message: 'it answers' }];
  }

  return {
    instances: {
      async metadata(node, call) {
        const { name, ip } = await liveMachine(node, call);
        const addresses = [
          { type: 'InternalIP', address: ip },
          { type: 'Hostname', address: name },
        ];
        return { providerID: idOf(node), instanceType: 'small', addresses };
      },
      async state(node, call) {
        if (!idOf(node).startsWith('memory:')) return 'foreign';
        return (await findMachine(node, call))?.state ?? 'not-found';
      },
      endsWithoutRecord: () => false,
    },
    zones: {
      placement: async (node, call) => ({
        zone: (await liveMachine(node, call)).zone,
        region: 'earth',
      }),
    },
    instanceTags: {
      async add(node, added, call) {
        for (const key in added) await api.put('tags', idOf(node) + key, added[key], call);
        return true;
      },
      async remove(node, removed, call) {
        for (const key in removed) await api.put('tags', idOf(node) + key, undefined, call);
      },
    },
    loadBalancers: loadBalancers(api),
    routes: {
      ipFamilies: ['IPv6', 'IPv4'],
      async list(nodes, call) {
        const machines = await api.list('machines', '', call);
        return [...(await api.list('routes', api.scope, call))].map(([key, target]) => ({
          destinationCidr: key.replace(/^\w+\//, ''),
          nodeName: nodes.find((node) => idOf(node) === target)?.metadata.name,
          blackhole: machines.get(target)?.state !== 'running',
        }));
      },
      create: (node, range, call) => api.put('routes', `${api.cluster}/${range}`, idOf(node), call),
      delete: (route, call) =>
        api.put('routes', `${api.cluster}/${route.destinationCidr}`, undefined, call),
    },
    volumes: volumes(api),
    diagnostics: {
      diagnose: check,
      checkEssentials: check,
      async describeHealth(service, nodes, call) {
        const name = api.nameOf(service);
        if (!(await api.list('balancers', '', call)).has(name)) return undefined;
        const backends = [...(await api.list('backends', `${name} `, call)).values()].map(
          (machine) => {
            const nodeName = nodes.find((node) => idOf(node) === machine)?.metadata.name;
            return { machine, nodeName, state: 'healthy', detail: 'up' } as const;
          },
        );
        return { name, backends, leftOut: [] };
      },
    },
    orphans: {
      isOtherCluster: async ([node], call) =>
        (await liveMachine(node!, call)).cluster !== api.cluster,
      list: listOrphans,
      async delete(given, listServices, call) {
        const fresh = await listOrphans(listServices, call);
        const orphans = fresh.filter(({ id }) => given.some((orphan) => orphan.id === id));
        for (const { id } of orphans) await deleteBalancer(api, id, call);
        return orphans;
      },
    },
  };
}

async function deleteBalancer(api: Api, name: string, call: Call) {
  for (const table of ['listeners', 'backends'] as const)
    for (const key of (await api.list(table, `${name} `, call)).keys())
      await api.put(table, key, undefined, call);
  if ((await api.list('balancers', '', call)).has(name)) {
    await api.put('balancers', name, undefined, call);
    api.state.draining = !call.planning;
  }
  if (api.state.draining) throw new RetryLaterError('draining', 60_000);
  await api.put('firewalls', name, undefined, call);
}

function loadBalancers(api: Api): FullProvider['loadBalancers'] {
  /** For each load balancer, the machines that this process has known as its Nodes. */
  const known = new Map<string, string[]>();
  const ingressOf = (service: CloudService) => [
    { hostname: `${api.nameOf(service).replace(/\W/g, '-')}.test` },
  ];

  async function updateBackends(service: CloudService, nodes: readonly CloudNode[], call: Call) {
    const [name, ids] = [api.nameOf(service), nodes.map(idOf)];
    const earlier = known.get(name);
    const present = await api.list('backends', `${name} `, call);
    for (const id of ids) await api.put('backends', `${name} ${id}`, id, call);
    for (const [key, id] of present) {
      if (ids.includes(id)) continue;
      const doubt = earlier?.includes(id) === false ? `${id} was never a Node` : undefined;
      await api.put('backends', key, undefined, call, doubt).catch((error: unknown) => {
        if (!(error instanceof ChangeHeldError)) throw error;
      });
    }
    known.set(name, [...(earlier ?? []), ...ids]);
  }

  async function get(service: CloudService, call: Call) {
    const balancers = await api.list('balancers', '', call);
    return balancers.has(api.nameOf(service)) ? ingressOf(service) : undefined;
  }

  return {
    statesDoubts: true,
    serves: () => true,
    nodeLabelsOf: () => [],
    get,
    updateBackends,
    async ensure(service, nodes, call) {
      const [{ metadata, spec = {} }, name] = [service, api.nameOf(service)];
      const { ports = [], healthCheckNodePort, ipFamilies, loadBalancerIP } = spec;
      if (ports.length === 0) throw new InvalidRequestError('no ports');
      if (ports.some(({ protocol }) => protocol === 'SCTP'))
        throw new InvalidRequestError('no SCTP');
      if (metadata.annotations?.[INVALID]) {
        if (await get(service, call)) await updateBackends(service, nodes, call);
        throw new InvalidRequestError('invalid annotation');
      }
      const written =
        spec.loadBalancerSourceRanges ??
        metadata.annotations?.[Annotations.loadBalancerSourceRanges]?.split(',');
      const ranges = (written ?? []).map((range) => range.trim());
      await api.put(
        'firewalls',
        name,
        { service: `${metadata.namespace}/${metadata.name}`, ranges },
        call,
      );
      await api.put('balancers', name, { healthCheckNodePort, ipFamilies, loadBalancerIP }, call);
      const stale = await api.list('listeners', `${name} `, call);
      for (const { protocol = 'TCP', port, nodePort = 0 } of ports) {
        const key = `${name} ${protocol} ${port}`;
        await api.put('listeners', key, { protocol, port, nodePort }, call);
        stale.delete(key);
      }
      for (const key of stale.keys()) await api.put('listeners', key, undefined, call);
      await updateBackends(service, nodes, call);
      const isSticky = spec.sessionAffinity === 'ClientIP';
      const unapplied = isSticky ? [{ reason: 'NoAffinity', message: 'it has none' }] : [];
      return { ingress: ingressOf(service), unapplied };
    },
    delete: (service, call) => deleteBalancer(api, api.nameOf(service), call),
  };
}

function volumes(api: Api): FullProvider['volumes'] {
  async function describe(id: string, call: Call) {
    const found = (await api.list('volumes', '', call)).get(id);
    return found ?? Promise.reject(new VolumeNotFoundError(id));
  }

  return {
    describe,
    async create({ name, sizeGiB, zone }, call) {
      const found = (await api.list('volumes', '', call)).get(name);
      const volume = found ?? { id: name, sizeGiB, zone, attachments: [] };
      await api.put('volumes', name, volume, call);
      return volume;
    },
    async attach(id, node, call) {
      const volume = await describe(id, call);
      const wanted = { providerID: idOf(node), device: `/dev/${id}`, state: 'attached' } as const;
      if (volume.attachments.some((held) => held.providerID !== idOf(node)))
        throw new Error('in use');
      await api.put('volumes', id, { ...volume, attachments: [wanted] }, call);
      return wanted.device;
    },
    async detach(id, node, call) {
      const volume = await describe(id, call);
      const attachments = volume.attachments.filter((held) => held.providerID !== idOf(node));
      await api.put('volumes', id, { ...volume, attachments }, call);
    },
    async resize(id, wanted, call) {
      const volume = await describe(id, call);
      const sizeGiB = Math.max(wanted, volume.sizeGiB);
      await api.put('volumes', id, { ...volume, sizeGiB }, call);
      return sizeGiB;
    },
    delete: (id, call) => api.put('volumes', id, undefined, call),
    labels: async (id, call) => ({
      [Labels.zone]: (await describe(id, call)).zone,
      [Labels.region]: 'earth',
    }),
  };
}
