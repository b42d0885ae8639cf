import type { Call } from '../call.js';
import type { CloudNode, StringMap } from '../objects.js';
import type { CloudProvider } from '../provider.js';

/** A provider of any host. The suite starts no controllers. */
export type AnyProvider = Omit<CloudProvider, 'initialize'>;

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
   * equal snapshots, so leave out times and random IDs.
   */
  snapshot(): Promise<unknown>;
  /** Waits out a `RetryLaterError`. The default takes real time. */
  wait?(ms: number): Promise<void>;
}
