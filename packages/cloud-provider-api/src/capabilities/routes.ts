import type { Call } from '../call.js';
import type { CloudNode } from '../objects.js';

export interface Route {
  readonly destinationCidr: string;
  /** Absent when the target is none of the Nodes given to `list`. */
  readonly nodeName?: string;
  /** The cloud's own name for the target. */
  readonly target?: string;
  /** The target is gone, so the route drops its traffic. */
  readonly blackhole: boolean;
  /** Where a cluster has several route tables, a route is listed once for each that has it. */
  readonly table?: string;
  /** Some table lacks it. If it is wanted, the host keeps it and calls `create`. */
  readonly incomplete?: boolean;
}

/** Routes that send each Node's pod range to its machine. */
export interface Routes {
  readonly ipFamilies: readonly ('IPv4' | 'IPv6')[];
  /** The cluster's routes that lead, or once led, to a machine. Not those to gateways. */
  list(nodes: readonly CloudNode[], call: Call): Promise<Route[]>;
  /** Succeeds when the same route exists. */
  create(node: CloudNode, destinationCidr: string, call: Call): Promise<void>;
  /** Succeeds when the route is already gone. */
  delete(route: Route, call: Call): Promise<void>;
}
