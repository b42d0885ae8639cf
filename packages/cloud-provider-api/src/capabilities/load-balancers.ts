import type { Call, CloudWarning } from '../call.js';
import type { CloudNode, CloudService, Ingress } from '../objects.js';

export interface EnsuredLoadBalancer {
  readonly ingress: readonly Ingress[];
  /** What the Service asks for and the load balancer does not do. It becomes a condition. */
  readonly unapplied: readonly CloudWarning[];
  /** Asks for another `ensure` after this long, as when the cloud's replies may lag a change. */
  readonly recheckAfterMs?: number;
}

/**
 * Every method may be cut off at any point and called again. Calls for one Service never overlap,
 * but those for different Services do.
 */
export interface LoadBalancers {
  /**
   * True if each removal that needs one has its `doubt`. Otherwise the host holds every removal
   * that a check for drift would make.
   */
  readonly statesDoubts?: boolean;
  /** False for a Service that another controller serves. Without this method, all are served. */
  serves?(service: CloudService): boolean;
  /**
   * The keys of the Node labels on which the Service's load balancer depends. A change of any other
   * label then causes no call. Without this method, every label counts.
   */
  nodeLabelsOf?(service: CloudService): readonly string[];
  /** The addresses of the Service's load balancer, or `undefined` if it has none. */
  get(service: CloudService, call: Call): Promise<readonly Ingress[] | undefined>;
  /**
   * Reads the cloud and changes only what differs from the Service, with `nodes` as the backends.
   * Rejects with `InvalidRequestError`, before any change, if the Service cannot be served. When
   * one setting of a load balancer that exists is invalid or refused, it should apply the rest,
   * the backends above all, and reject only then.
   */
  ensure(
    service: CloudService,
    nodes: readonly CloudNode[],
    call: Call,
  ): Promise<EnsuredLoadBalancer>;
  /** A cheaper `ensure`, called when only the Nodes have changed since the last one succeeded. */
  updateBackends?(service: CloudService, nodes: readonly CloudNode[], call: Call): Promise<void>;
  /**
   * Removes all that was ever made for the Service, whatever its spec says now. Resolves only when
   * nothing is left, and rejects with `RetryLaterError` while the cloud holds on to something.
   */
  delete(service: CloudService, call: Call): Promise<void>;
}
