import {
  defineExplainer,
  type Explainer,
  type Finding,
  groupBy,
  ignoring,
  type Inquiry,
  isForbidden,
  keyOf,
  mapConcurrently,
  parseSelector,
} from '@outtree/controller-framework';
import { EndpointSlice, Node, Service } from '@outtree/controller-framework/kinds';
import { type Cloud, readOnlyCall } from '../cloud.js';
import { exclusionOf } from '../controllers/services/eligibility.js';
import { standingOf } from '../controllers/services/standing.js';
import { type Part, partsIn } from './parts.js';
import { scopeIn } from './standing.js';

const SERVICES_AT_ONCE = 4;
const NAMES_IN_A_LINE = 10;

/** Each Node's part in the Service's load balancer. It costs requests, so a list leaves it out. */
export const serviceHealth: Explainer<Cloud> = defineExplainer<Service, Cloud>(
  Service,
  async (service, inquiry) => {
    if (!inquiry.isAsked) return [];
    const found = await partsOf(service, await inquiry.reader.list(Node), inquiry);
    if (!found) return [];
    const { name, parts } = found;
    const alike = groupBy(parts, ({ isNode, text }) => `${String(isNode)} ${text}`);
    const noBackend = {
      reason: 'NoHealthyBackend',
      message: 'No backend of its load balancer is healthy',
      remedy:
        'Give it a ready pod, and a Node that is a backend. A new backend needs a few health checks first',
    };
    const isUnexplained = !parts.some(({ mayServe, fault }) => mayServe || fault);
    return [
      `It has the ${name}`,
      ...[...alike.values()].flatMap(linesOf),
      ...(isUnexplained ? [noBackend] : []),
    ];
  },
);

/** The Node's part in each load balancer. */
export const nodeHealth: Explainer<Cloud> = defineExplainer<Node, Cloud>(
  Node,
  async (node, inquiry) => {
    if (!inquiry.isAsked) return [];
    const exclusion = exclusionOf(node);
    if (exclusion) return [`It is behind no load balancer, because ${exclusion.cause}`];
    if (!node.spec.providerID) return ['It is behind no load balancer until it is initialised'];
    const services = await inquiry.reader.list(Service);
    const findings = await mapConcurrently(services, SERVICES_AT_ONCE, async (service) => {
      const { parts = [] } = (await partsOf(service, [node], inquiry)) ?? {};
      return parts
        .filter(({ isNode }) => isNode)
        .map((part) => findingOf(`For Service ${keyOf(service)}, it ${part.text}`, part));
    });
    return findings.flat();
  },
);

async function partsOf(
  service: Service,
  nodes: readonly Node[],
  inquiry: Inquiry<Cloud>,
): Promise<{ name: string; parts: Part[] } | undefined> {
  const { shared, signal, log } = inquiry;
  if (standingOf(service, scopeIn(inquiry)).is !== 'wanted') return undefined;
  const call = readOnlyCall(signal, log);
  const health = await shared.provider.diagnostics?.describeHealth?.(service, nodes, call);
  if (!health) return undefined;
  const hosts = await hostsOf(service, inquiry);
  const parts = partsIn(health, nodes, (name) => hosts !== undefined && !hosts.has(name));
  return { name: health.name, parts };
}

/** The Nodes with a ready pod, for a Service whose health check only those pass. */
async function hostsOf(
  { metadata: { namespace, name }, spec }: Service,
  { reader }: Inquiry<Cloud>,
): Promise<ReadonlySet<string | undefined> | undefined> {
  if (spec.externalTrafficPolicy !== 'Local') return undefined;
  const labelSelector = parseSelector(`kubernetes.io/service-name=${name}`);
  // The manager's own role may not read them.
  const slices = await reader
    .list(EndpointSlice, { namespace, labelSelector })
    .catch(ignoring(isForbidden));
  // The API server sends null for a slice that is empty.
  const ready = slices
    ?.flatMap(({ endpoints }) => endpoints)
    .filter(Boolean)
    .filter(({ conditions }) => conditions?.ready !== false);
  return ready && new Set(ready.map(({ nodeName }) => nodeName));
}

/** Names every Node, in lines that are short enough to be printed whole. */
function linesOf(alike: readonly Part[]): Finding[] {
  const lines = groupBy(alike.entries(), ([index]) => Math.floor(index / NAMES_IN_A_LINE));
  return [...lines.values()].flatMap((entries) =>
    entries.slice(0, 1).map(([, part]) => {
      const names = entries.map(([, { name }]) => name).join(', ');
      const [one, several] = part.isNode
        ? [`Node ${names}`, `Each of the Nodes ${names}`]
        : [
            `The machine ${names}, which is no Node,`,
            `Each of the machines ${names}, which are no Nodes,`,
          ];
      return findingOf(`${entries.length > 1 ? several : one} ${part.text}`, part);
    }),
  );
}

function findingOf(message: string, { fault }: Part): Finding {
  return fault ? { ...fault, message } : message;
}
