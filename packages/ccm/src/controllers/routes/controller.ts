import { CloudControllers } from '@outtree/cloud-provider-api';
import {
  changed,
  type Context,
  defineController,
  findCondition,
  ignoring,
  isHeld,
  isNotFound,
  mapConcurrently,
  messageOf,
  reconcileKeys,
  requeueAfter,
  skip,
  timestamp,
} from '@outtree/controller-framework';
import { Node } from '@outtree/controller-framework/kinds';
import { because, callFor, type Cloud, type CloudController } from '../../cloud.js';
import { nodeRoute } from '../../explainers/routes.js';
import { nodesIn, type NodeView } from '../nodes/view.js';
import { decideRoutes } from './decide.js';
import { routedRanges, routeFlags, type Routing } from './flags.js';

export const WATCH_BASED_ROUTES = 'CloudControllerManagerWatchBasedRoutesReconciliation';

const PASS = 'routes';
const OPERATIONS_AT_ONCE = 200;
/** Nodes come in bursts, and a pass reads the whole table. */
const GATHER_MS = 250;
const WATCH_BASED_PERIOD_MS = 3_600_000;

export const nodeRoutes: CloudController = defineController({
  ...CloudControllers.route,
  summary: "Routes each Node's pod range to its machine.",
  serviceAccount: 'route-controller',
  eventSource: 'route_controller',
  flags: routeFlags,
  explainers: [nodeRoute],
  removals: {
    RouteUnclaimed:
      'A route in --cluster-cidr to a machine whose Node is gone, or has another range.',
    RouteBlackholed: 'A route in --cluster-cidr that leads nowhere.',
  },
  setup({ cache, flags, gates, log, metrics }, { provider }: Cloud) {
    const routing = routedRanges(flags, provider.routes);
    if ('off' in routing) return skip(routing.off);
    const { limit } = routing;
    if (limit) log.warn('A part of --cluster-cidr gets no routes', { reason: limit });

    const retryMs = flags['route-reconciliation-period'];
    const periodMs = gates.enabled(WATCH_BASED_ROUTES)
      ? Math.max(retryMs, WATCH_BASED_PERIOD_MS)
      : retryMs;
    const passes = metrics.counter({
      name: 'route_controller_route_sync_total',
      help: 'Passes over the routes.',
      labelNames: ['outcome', 'trigger'],
    });
    const goesByReason = gates.enabled('NetworkConditionByReason');
    let trigger = 'periodic';
    const nodes = nodesIn(cache);
    const matters = changed<NodeView>(({ spec }) => [spec.podCIDRs, spec.providerID]);
    return reconcileKeys(PASS)
      .named('Routes')
      .backoff({ initialMs: Math.min(retryMs, 1000), maxMs: retryMs })
      .onChange(nodes, (before, after, queue) => {
        if (before && after && !matters(before, after)) return;
        trigger = 'node_change';
        queue.add(PASS, GATHER_MS);
      })
      .withKey(async (_key, context) => {
        const labels = { outcome: 'error', trigger };
        trigger = 'periodic';
        try {
          labels.outcome = await reconcileRoutes(routing, nodes.list(), goesByReason, context);
        } finally {
          passes.inc(labels);
        }
        return requeueAfter(periodMs);
      });
  },
});

async function reconcileRoutes(
  { routes, ranges }: Routing,
  cached: readonly NodeView[],
  goesByReason: boolean,
  context: Context,
): Promise<'changed' | 'noop'> {
  const call = callFor(context);
  const decide = async (nodes: readonly NodeView[]): Promise<ReturnType<typeof decideRoutes>> =>
    decideRoutes(nodes, await routes.list(nodes, call), ranges);
  let decision = await decide(cached);
  // A route that still carries traffic goes only if the live Nodes agree.
  if (decision.remove.some(({ blackhole }) => !blackhole))
    decision = await decide(await context.client.list(Node));

  const errors: unknown[] = [];
  // A hold is shown already, and must not slow the passes down.
  const collect = (error: unknown): void => {
    if (!isHeld(error)) errors.push(error);
  };
  await mapConcurrently(decision.remove, OPERATIONS_AT_ONCE, (route) => {
    const reason = route.blackhole ? 'RouteBlackholed' : 'RouteUnclaimed';
    return routes.delete(route, callFor(because(context, reason))).catch(collect);
  });
  await mapConcurrently(decision.needs, OPERATIONS_AT_ONCE, async ({ node, missing }) => {
    let routed = Boolean(node.spec.podCIDRs?.length);
    for (const cidr of missing) {
      const creation = callFor(because(context, 'RouteMissing', node), node);
      await routes.create(node, cidr, creation).catch((error: unknown) => {
        routed = false;
        collect(error);
        context.events.warning(
          node,
          'FailedToCreateRoute',
          `Cannot route ${cidr} to the Node: ${messageOf(error)}`,
        );
      });
    }
    await reportNetwork(node, routed, goesByReason, context).catch(collect);
  });
  if (errors.length > 0) throw errors[0];
  const hasAdded = decision.needs.some(({ missing }) => missing.length > 0);
  return hasAdded || decision.remove.length > 0 ? 'changed' : 'noop';
}

async function reportNetwork(
  node: NodeView,
  routed: boolean,
  goesByReason: boolean,
  { client, clock }: Context,
): Promise<void> {
  const wanted = routed
    ? {
        type: 'NetworkUnavailable',
        status: 'False',
        reason: 'RouteCreated',
        message: "The Node's pod range is routed",
      }
    : {
        type: 'NetworkUnavailable',
        status: 'True',
        reason: 'NoRouteCreated',
        message: "The Node's pod range has no route",
      };
  const { status, reason } = findCondition(node.status.conditions, wanted.type) ?? {};
  if (status === wanted.status && (!goesByReason || reason === wanted.reason)) return;
  const now = timestamp(clock.now());
  const conditions = [{ ...wanted, lastTransitionTime: now, lastHeartbeatTime: now }];
  await client
    .because(wanted.reason)
    .strategicPatch(Node, node, { status: { conditions } }, { subresource: 'status' })
    .catch(ignoring(isNotFound));
}
