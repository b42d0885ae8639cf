import type { Call } from '../call.js';
import type { CloudNode, CloudService } from '../objects.js';

export interface Finding {
  /** What was checked, such as `subnets`. */
  readonly check: string;
  readonly status: 'ok' | 'warning' | 'error' | 'unchecked';
  readonly message: string;
  /** Given for every warning and error. */
  readonly remedy?: string;
}

export interface ClusterFacts {
  /** The Nodes that may be load balancer backends. */
  readonly nodes: readonly CloudNode[];
  /** The Services that want a load balancer. */
  readonly services: readonly CloudService[];
  readonly routesEnabled: boolean;
}

export interface Diagnostics {
  /** Checks the cloud's set-up for this cluster, and changes nothing. */
  diagnose(cluster: ClusterFacts, call: Call): Promise<Finding[]>;
  /**
   * The few cheap checks without which no answer can be believed: that the credentials work, and
   * that these Nodes do not contradict the cluster's ID. The host asks at its start and each
   * minute, and changes no load balancer or route while a finding is an error. After an `unchecked`
   * one it asks again before each change. A rejection leaves the last answer standing.
   */
  checkEssentials?(nodes: readonly CloudNode[], call: Call): Promise<Finding[]>;
  /** How the cloud sees the Service's backends, or `undefined` if it has no load balancer. */
  describeHealth?(
    service: CloudService,
    nodes: readonly CloudNode[],
    call: Call,
  ): Promise<LoadBalancerHealth | undefined>;
}

export interface Orphan {
  readonly resource: string;
  readonly id: string;
  /** The `namespace/name` of the Service that it was made for, where known. */
  readonly service?: string;
}

/** Reads, live, every Service that may still own cloud resources. */
export type ListServices = () => Promise<readonly CloudService[]>;

/**
 * Resources that this provider made, in this cluster, for a Service that is gone. Both methods
 * read the cloud before they list Services, so that a Service created meanwhile is not missed.
 */
export interface Orphans {
  /** Whether these Nodes are another cluster's, whose Services say nothing of this one's resources. */
  isOtherCluster?(nodes: readonly CloudNode[], call: Call): Promise<boolean>;
  list(listServices: ListServices, call: Call): Promise<Orphan[]>;
  /** Deletes those that a fresh read still finds orphaned, and resolves to them. */
  delete(orphans: readonly Orphan[], listServices: ListServices, call: Call): Promise<Orphan[]>;
}

/** One machine behind one port of a load balancer, as the cloud sees it. */
export interface BackendHealth {
  /** Absent for a machine that is none of the Nodes. */
  readonly nodeName?: string;
  readonly machine: string;
  /** Absent if one verdict holds for every port. */
  readonly port?: number;
  /** `idle` gets no traffic for a cause that is no fault of the machine, as while it joins or leaves. */
  readonly state: 'healthy' | 'unhealthy' | 'idle' | 'unknown';
  /** The cloud's own words for that. */
  readonly detail: string;
  /** What the health check asks for, such as `TCP:31000`. */
  readonly check?: string;
}

export interface LoadBalancerHealth {
  /** With its type, such as `network load balancer a1b2`. */
  readonly name: string;
  readonly backends: readonly BackendHealth[];
  /** The Nodes that the provider leaves out. One that is left out on purpose has no remedy. */
  readonly leftOut: readonly {
    readonly nodeName: string;
    readonly cause: string;
    readonly remedy?: string;
  }[];
}
