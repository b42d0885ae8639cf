import {
  type CloudChange,
  type CloudNode,
  type CloudService,
  type EnsuredLoadBalancer,
  InvalidRequestError,
  type ServicePort,
} from '../../src/index.js';
import type { Table } from '../memory-api.js';
import { INVALID } from '../memory-provider.js';
import { broken, brokenApi, type Bug, remembering, wrapped } from './planting.js';

type Spec = NonNullable<CloudService['spec']>;

const reading = (edit: (spec: Spec, service: CloudService, exists: boolean) => Spec) =>
  broken('loadBalancers', (good) => ({
    async ensure(service, nodes, call) {
      const exists = (await good.get(service, call)) !== undefined;
      const spec = { ...service.spec, ...edit(service.spec!, service, exists) };
      return good.ensure({ ...service, spec }, nodes, call);
    },
  }));

const readingPorts = (edit: (port: ServicePort) => Partial<ServicePort>) =>
  reading(({ ports }) => ({ ports: ports!.map((port) => ({ ...port, ...edit(port) })) }));

const readingNodes = (edit: (nodes: readonly CloudNode[]) => readonly CloudNode[]) =>
  broken('loadBalancers', (good) => ({
    ensure: (service, nodes, call) => good.ensure(service, edit(nodes), call),
  }));

const answering = (edit: (ensured: EnsuredLoadBalancer) => Partial<EnsuredLoadBalancer>) =>
  broken('loadBalancers', (good) => ({
    ensure: (...args) => good.ensure(...args).then((ensured) => ({ ...ensured, ...edit(ensured) })),
  }));

const naming = (nameOf: (metadata: CloudService['metadata']) => string) =>
  brokenApi(({ cluster }) => ({ nameOf: ({ metadata }) => `${cluster}/${nameOf(metadata)}` }));

const describing = (edit: Partial<CloudChange>) =>
  wrapped((invoke, call) =>
    invoke({ ...call, change: (change, perform) => call.change({ ...change, ...edit }, perform) }),
  );

/** Leaves out the changes of one kind, as `delete listeners`. */
const skipping = (kind: `${CloudChange['action']} ${Table}`) =>
  wrapped((invoke, call) =>
    invoke({
      ...call,
      change: async (change, perform) =>
        `${change.action} ${change.resource}` === kind ? undefined : call.change(change, perform),
    }),
  );

const fieldBugs: Bug[] = [
  ['never moves a listener', skipping('update listeners'), /edit of the (second )?node port/],
  ['never removes a listener', skipping('delete listeners'), /edit of the (port$|number of ports)/],
  [
    'keeps the rule that admits everyone',
    brokenApi((good) => ({
      put(table, key, value, ...rest) {
        const old = good.state.tables.firewalls.get(key)?.ranges;
        const { ranges = [] } = (value ?? {}) as { ranges?: string[] };
        const wasOpen = old && (old[0] ?? 'all') === 'all';
        const kept =
          wasOpen && ranges.length > 0
            ? { ...(value as object), ranges: ['all', ...ranges] }
            : value;
        return good.put(table, key, kept as typeof value, ...rest);
      },
    })),
    /edit of the (annotation for )?source ranges/,
  ],
  ['never edits a firewall', skipping('update firewalls'), /edit of .*source range/],
  [
    'never edits a load balancer',
    skipping('update balancers'),
    /edit of the (traffic|health|IP fam|load balancer IP)/,
  ],
  [
    'serves only the first port',
    reading(({ ports }) => ({ ports: ports!.slice(0, 1) })),
    /number of ports|second (node )?port/,
  ],
  [
    'forwards to the port, and not the node port',
    readingPorts(({ port }) => ({ nodePort: port })),
    /edit of the node port|leads to its node port/,
  ],
  [
    'swaps the port and the node port',
    readingPorts(({ port, nodePort }) => ({ port: nodePort, nodePort: port })),
    /leads to its node port/,
  ],
  ['takes every port for TCP', readingPorts(() => ({ protocol: 'TCP' })), /edit of the protocol/],
  [
    'keeps one protocol for each port',
    reading(({ ports }) => ({
      ports: [...new Map(ports!.map((each) => [each.port, each])).values()],
    })),
    /protocols of one port/,
  ],
  [
    'refuses a second port',
    reading(({ ports }) => ({ ports: ports!.length > 1 ? [] : ports })),
    /number of ports/,
  ],
  [
    'ignores source ranges',
    reading(() => ({ loadBalancerSourceRanges: [] })),
    /edit of .*source range/,
  ],
  [
    'opens a new load balancer to all',
    reading((_, __, exists) => (exists ? {} : { loadBalancerSourceRanges: [] })),
    /edit of .*source range/,
  ],
  [
    'takes only the first source range',
    reading((spec) => ({ loadBalancerSourceRanges: spec.loadBalancerSourceRanges?.slice(0, 1) })),
    /second source range/,
  ],
  [
    'ignores the annotation for source ranges',
    reading((spec) => ({ loadBalancerSourceRanges: spec.loadBalancerSourceRanges ?? [] })),
    /annotation for source ranges/,
  ],
  [
    'prefers the annotation to the field',
    reading((_, { metadata }) =>
      Object.keys(metadata.annotations ?? {}).length > 0
        ? { loadBalancerSourceRanges: undefined }
        : {},
    ),
    /field wins/,
  ],
  [
    'drops a source range with a space',
    reading((spec) => ({
      loadBalancerSourceRanges: spec.loadBalancerSourceRanges?.filter(
        (range) => !range.includes(' '),
      ),
    })),
    /with spaces/,
  ],
  [
    'ignores the traffic policy',
    reading(() => ({ healthCheckNodePort: undefined })),
    /traffic policy/,
  ],
  [
    'has one port for every health check',
    reading((spec) => ({ healthCheckNodePort: spec.healthCheckNodePort && 10_256 })),
    /health check node port/,
  ],
  ['ignores the IP families', reading(() => ({ ipFamilies: ['IPv4'] })), /IP families/],
  [
    'ignores the load balancer IP',
    reading(() => ({ loadBalancerIP: undefined })),
    /load balancer IP/,
  ],
  ['reports nothing as unapplied', answering(() => ({ unapplied: [] })), /session affinity/],
  [
    'gives a sentence as a reason',
    answering(({ unapplied }) => ({
      unapplied: unapplied.map((each) => ({ ...each, reason: 'no affinity' })),
    })),
    /session affinity/,
  ],
  [
    'makes a firewall before it refuses a Service',
    broken('loadBalancers', (good, api) => ({
      async ensure(service, nodes, call) {
        if (!(await good.get(service, call)))
          await api.put('firewalls', api.nameOf(service), { service: '', ranges: [] }, call);
        return good.ensure(service, nodes, call);
      },
    })),
    /to SCTP|without ports|invalid setting/,
  ],
  [
    'leaves the backends alone for one invalid setting',
    broken('loadBalancers', (good) => ({
      ensure: (service, nodes, call) =>
        service.metadata.annotations?.[INVALID]
          ? Promise.reject(new InvalidRequestError())
          : good.ensure(service, nodes, call),
    })),
    /invalid setting/,
  ],
];

const backendBugs: Bug[] = [
  [
    'never removes a backend',
    skipping('delete backends'),
    /backends follow|while there is no Node|just the given Nodes/,
  ],
  [
    'ignores updateBackends',
    broken('loadBalancers', () => ({ updateBackends: () => Promise.resolve() })),
    /backends follow/,
  ],
  [
    'takes only the first Node',
    readingNodes((nodes) => nodes.slice(0, 1)),
    /backends follow|order of the Nodes/,
  ],
  ['takes at most two Nodes', readingNodes((nodes) => nodes.slice(0, 2)), /many backends/],
  [
    "sorts the host's list of Nodes",
    readingNodes((nodes) => (nodes as CloudNode[]).reverse()),
    /backends follow/,
  ],
  [
    'knows backends by the names of Nodes',
    readingNodes((nodes) => nodes.map(({ metadata }) => ({ metadata }))),
    /new machine under its old name/,
  ],
  [
    'reads a label that it does not name',
    readingNodes((nodes) =>
      nodes.filter(({ metadata }) => !metadata.labels?.['node-role.kubernetes.io/control-plane']),
    ),
    /nodeLabelsOf/,
  ],
  [
    'fails on a Node without a provider ID',
    readingNodes((nodes) => nodes.filter(({ spec }) => spec!.providerID)),
    /does not keep the others out/,
  ],
  [
    'compares only the number of Nodes',
    broken('loadBalancers', (good, { state }) => ({
      async updateBackends(service, nodes, call) {
        if (nodes.length !== state.tables.backends.size)
          await good.updateBackends(service, nodes, call);
      },
    })),
    /backends follow/,
  ],
  [
    'does nothing when there is no Node',
    broken('loadBalancers', (good) => ({
      async updateBackends(service, nodes, call) {
        if (nodes.length > 0) await good.updateBackends(service, nodes, call);
      },
    })),
    /while there is no Node/,
  ],
  [
    'deletes the load balancer when there is no Node',
    broken('loadBalancers', (good) => ({
      updateBackends: (service, nodes, call) =>
        nodes.length > 0 ? good.updateBackends(service, nodes, call) : good.delete(service, call),
    })),
    /while there is no Node/,
  ],
];

let counter = 0;

export const loadBalancerBugs: Bug[] = [
  ...fieldBugs,
  ...backendBugs,
  [
    'leaves the namespace out of names',
    naming(({ name }) => name),
    /in two namespaces|in another namespace/,
  ],
  [
    'knows a load balancer by its namespace',
    naming(({ namespace }) => namespace),
    /side by side|never had a load balancer/,
  ],
  [
    'cuts long names short',
    naming(({ namespace, name }) => `${namespace}/${name}`.slice(0, 120)),
    /long names/,
  ],
  [
    'joins the namespace and the name with a dash',
    naming(({ namespace, name }) => `${namespace}-${name}`),
    /run into each other/,
  ],
  [
    'leaves the cluster out of names',
    brokenApi(() => ({ nameOf: ({ metadata }) => `${metadata.namespace}/${metadata.name}` })),
    /another cluster's Service/,
  ],
  [
    'gives a host name as an IP',
    answering(({ ingress }) => ({ ingress: ingress.map(({ hostname }) => ({ ip: hostname })) })),
    /get gives what ensure gave/,
  ],
  [
    'serves no Service that has an address',
    broken('loadBalancers', () => ({ serves: ({ status }) => !status })),
    /serves accepts/,
  ],
  [
    'answers get from the status',
    broken('loadBalancers', () => ({
      get: ({ status }) => Promise.resolve(status?.loadBalancer?.ingress),
    })),
    /ensure and get read the cloud/,
  ],
  [
    'trusts its memory of a Service',
    broken('loadBalancers', (good) => ({
      ensure: remembering(good.ensure, ({ spec }) => JSON.stringify(spec)),
    })),
    /ensure and get read the cloud|again after the delete/,
  ],
  [
    'never updates a load balancer',
    broken('loadBalancers', (good) => ({
      async ensure(service, nodes, call) {
        const ingress = await good.get(service, call);
        return ingress ? { ingress, unapplied: [] } : good.ensure(service, nodes, call);
      },
    })),
    /change of port|backends follow|: ensure finishes after a crash/,
  ],
  [
    'rewrites a load balancer on every call',
    readingNodes((nodes) => [...nodes, { metadata: { name: `${counter++}` } }]),
    /settled load balancer|ensure can be repeated/,
  ],
  [
    'cleans up only when it finds the load balancer',
    broken('loadBalancers', (good) => ({
      async delete(service, call) {
        if (await good.get(service, call)) await good.delete(service, call);
      },
    })),
    /unfinished ensure|delete removes everything/,
  ],
  ['marks no change as a removal', describing({ action: 'update' }), /marked as a removal/],
  ['marks every change as a removal', describing({ removes: true }), /a new Node is not/],
  ['doubts every change', describing({ doubt: 'who knows' }), /marked as a removal/],
  ['doubts nothing, though it says that it would', describing({ doubt: undefined }), /is doubted/],
];
