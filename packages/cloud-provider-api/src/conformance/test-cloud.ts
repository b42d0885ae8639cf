import type { Call } from '../call.js';
import type { CloudNode, CloudService, NodeAddress, StringMap } from '../objects.js';
import type { CloudProvider } from '../provider.js';

/** A provider of any host. The suite starts no controllers. */
export type AnyProvider = Omit<CloudProvider, 'initialize'>;

/** The settings of a Service that some load balancers have no use for. */
export type ServiceField =
  | 'nodePort'
  | 'loadBalancerSourceRanges'
  | 'externalTrafficPolicy'
  | 'ipFamilies'
  | 'sessionAffinity'
  | 'loadBalancerIP';

/** What the cloud knows of a machine. What is left out is not checked. */
export interface MachineFacts {
  /** The provider must give each of these, and the first one first. */
  readonly addresses?: readonly NodeAddress[];
  readonly instanceType?: string;
  readonly region?: string;
}

/** Where a load balancer sends traffic. The order of each list does not matter. */
export interface LoadBalancerFacts {
  readonly listeners: readonly { protocol: string; port: number; nodePort: number }[];
  /** The names of the Nodes. */
  readonly backends: readonly string[];
}

/** The suite's own way into the cloud, which does not go through the provider. */
export interface TestCloud {
  /** The zone in which machines start and volumes are made. */
  readonly zone: string;
  /** A well-formed provider ID of this cloud that no machine has. */
  readonly unknownProviderID: string;
  /** Put on every Service, to choose a kind of load balancer. */
  readonly serviceAnnotations?: StringMap;
  /** Makes the provider as a newly started process would, with nothing cached. */
  createProvider(call: Call): Promise<AnyProvider>;
  /** Leaves the cloud with no machine, nothing that a provider made, and no outage. */
  reset(): Promise<unknown>;
  /** Resolves to the machine's Node, with its provider ID. */
  startMachine(): Promise<CloudNode>;
  stopMachine(node: CloudNode): Promise<unknown>;
  terminateMachine(node: CloudNode): Promise<unknown>;
  /** Makes every request of the provider fail, until the next `reset`. */
  startOutage(): Promise<unknown>;
  /**
   * All that a provider can make or change, as plain data. Clouds that were built alike must give
   * equal snapshots, so leave out times and random IDs. A change shows as soon as it is accepted.
   */
  snapshot(): Promise<unknown>;
  /** Waits out a `RetryLaterError`. The default takes real time. */
  wait?(ms: number): Promise<void>;
  /**
   * The fields that the provider need neither apply, nor refuse, nor report as `unapplied`. Give an
   * empty list to hold it to every rule.
   */
  readonly ignoredFields?: readonly ServiceField[];
  /** Annotations of a Service that the provider refuses with an `InvalidRequestError`. */
  readonly invalidAnnotations?: StringMap;
  /** Resolves to the Node of a new machine outside `zone`, and to that machine's zone. */
  startMachineElsewhere?(): Promise<{ node: CloudNode; zone: string }>;
  describeMachine?(node: CloudNode): Promise<MachineFacts>;
  describeLoadBalancer?(service: CloudService): Promise<LoadBalancerFacts>;
  /** Adds a second cluster to the same account, which `snapshot` shows too, until the next `reset`. */
  addCluster?(): Promise<TestCluster>;
  /**
   * Makes the pages of every list as short as the cloud allows, until the next `reset`, and resolves
   * to their length. Without it, the suite makes 101 machines and 21 of each other resource.
   */
  shortenPages?(): Promise<number>;
  /**
   * Until the next `reset`, awaits `before` ahead of each request of the provider. If that rejects,
   * the request has no effect, and fails as in an outage. A later `before` replaces an earlier one.
   */
  interceptRequests?(before: () => Promise<void>): void;
}

export type TestCluster = Pick<TestCloud, 'createProvider' | 'startMachine'>;
