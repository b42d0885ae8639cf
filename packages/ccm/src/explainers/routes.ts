import type { Route, Routes } from '@outtree/cloud-provider-api';
import {
  defineExplainer,
  type Explainer,
  findCondition,
  type Finding,
  type Inquiry,
  messageOf,
} from '@outtree/controller-framework';
import { Node } from '@outtree/controller-framework/kinds';
import { type Cloud, previewCall, readOnlyCall } from '../cloud.js';
import { decideRoutes } from '../controllers/routes/decide.js';
import { routedRanges, routeFlags } from '../controllers/routes/flags.js';
import { createdAt } from './words.js';

/** By the command's reader, so that a list of what is stuck reads the route tables once. */
const listings = new WeakMap<object, Promise<Route[]>>();

/** For a command line under which the route controller skips itself. */
export const routesOff: Explainer<Cloud> = defineExplainer<Node, Cloud>(
  Node,
  ({ spec }, { flagsOf, shared }) => {
    const routing = routedRanges(flagsOf(routeFlags), shared.provider.routes);
    return 'off' in routing && spec.podCIDRs?.length ? [`It gets no route: ${routing.off}`] : [];
  },
);

/** Whether a Node's pod range is routed, and why not. */
export const nodeRoute: Explainer<Cloud> = defineExplainer<Node, Cloud>(
  Node,
  async (node, inquiry) => {
    const { flagsOf, shared, reader, signal, log } = inquiry;
    const routing = routedRanges(flagsOf(routeFlags), shared.provider.routes);
    if ('off' in routing) return [];
    const { routes, ranges } = routing;
    if (!node.spec.podCIDRs?.length) {
      return [
        {
          reason: 'PodRangeMissing',
          message: 'It has no route, because it has no pod range',
          since: createdAt(node),
          remedy:
            'Give kcm --allocate-node-cidrs and --cluster-cidr. "kcm doctor" says whether a range is left',
        },
      ];
    }
    const listing =
      listings.get(reader) ??
      reader.list(Node).then((nodes) => routes.list(nodes, readOnlyCall(signal, log)));
    listings.set(reader, listing);
    const all = await listing;
    const lacking = decideRoutes([node], all, ranges).needs.flatMap(({ missing }) => missing);
    const findings = node.spec.podCIDRs.map(async (cidr): Promise<Finding> => {
      const found = all.filter(({ destinationCidr }) => destinationCidr === cidr);
      if (lacking.includes(cidr)) return routeMissing(node, { cidr, found }, routes, inquiry);
      return found.length > 0
        ? `Its pod range ${cidr} has a route ${found.map(describe).join(' and ')}`
        : `Its pod range ${cidr} is of an IP family that gets no routes`;
    });
    return Promise.all(findings);
  },
);

interface Lack {
  readonly cidr: string;
  /** The routes that it has in place of the right ones. */
  readonly found: readonly Route[];
}

function describe({ target = 'its machine', table, blackhole }: Route): string {
  return `to ${target}${table ? ` in ${table}` : ''}${blackhole ? ', which is a blackhole' : ''}`;
}

async function routeMissing(
  node: Node,
  { cidr, found }: Lack,
  routes: Routes,
  { signal }: Inquiry<Cloud>,
): Promise<Finding> {
  const objection = await routes.create(node, cidr, previewCall(signal)).then(
    () => undefined,
    (error: unknown) => messageOf(error),
  );
  signal.throwIfAborted();
  const instead = found.length > 0 ? `, other than ${found.map(describe).join(' and ')}` : '';
  return {
    reason: 'RouteMissing',
    message: `Its pod range ${cidr} has no route${instead}${objection ? `: ${objection}` : ''}`,
    since: unroutedSince(node),
    remedy: objection
      ? 'Correct what the message names. The manager tries again by itself'
      : 'If it has a FailedToCreateRoute event, correct what that names. Otherwise check that a manager holds the Lease, and has the same --cluster-cidr',
  };
}

/** Unknown for a route that was lost, until the manager notices. */
function unroutedSince(node: Node): number | undefined {
  const condition = findCondition(node.status.conditions, 'NetworkUnavailable');
  if (!condition) return createdAt(node);
  return condition.status === 'True' ? Date.parse(condition.lastTransitionTime ?? '') : undefined;
}
