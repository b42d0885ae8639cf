import type { Route } from '@outtree/cloud-provider-api';
import { Cidr } from '@outtree/controller-framework';
import { isReady, type NodeView } from '../nodes/view.js';

interface RouteDecision {
  readonly remove: readonly Route[];
  /** Every Node, with the ranges that have no route yet, or none in some table. */
  readonly needs: readonly { readonly node: NodeView; readonly missing: readonly string[] }[];
}

/** `ranges` are the parts of `--cluster-cidr` that the cloud can route. */
export function decideRoutes(
  nodes: readonly NodeView[],
  routes: readonly Route[],
  ranges: readonly Cidr[],
): RouteDecision {
  const families = new Set(ranges.map(({ family }) => family));
  const wantedBy = (node: NodeView): string[] =>
    (node.spec.podCIDRs ?? [])
      .map((text) => Cidr.parse(text))
      .filter(({ family }) => families.has(family))
      .map(String);
  const byName = new Map(nodes.map((node) => [node.metadata.name, node]));
  const served = new Set<string>();
  const remove: Route[] = [];
  for (const route of routes) {
    const destination = Cidr.parse(route.destinationCidr);
    // Stryker disable next-line StringLiteral: no Node has the one name or the other
    const node = byName.get(route.nodeName ?? '');
    // The route to a stopped machine is a blackhole too, and works again when the machine starts.
    if (
      node &&
      wantedBy(node).includes(String(destination)) &&
      !(route.blackhole && isReady(node))
    ) {
      if (!route.incomplete) served.add(`${node.metadata.name} ${String(destination)}`);
    } else if (ranges.some((range) => range.contains(destination))) remove.push(route);
  }
  const needs = nodes.map((node) => ({
    node,
    missing: wantedBy(node).filter((cidr) => !served.has(`${node.metadata.name} ${cidr}`)),
  }));
  return { remove, needs };
}
