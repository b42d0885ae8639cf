import type { Call } from './call.js';
import type { Diagnostics, Orphans } from './capabilities/inspection.js';
import type { Instances, InstanceTags, Zones } from './capabilities/instances.js';
import type { LoadBalancers } from './capabilities/load-balancers.js';
import type { Routes } from './capabilities/routes.js';
import type { Volumes } from './capabilities/volumes.js';
import type { ProviderEnvironment } from './environment.js';
import type { ProviderFlags } from './flags.js';

/** What a provider may ask of the controller manager that runs it. */
export interface ProviderHost<Controller> {
  /** Runs the controller beside the built-in ones, on the same caches and only while leading. */
  startController(controller: Controller): void;
}

/**
 * What a cloud can do. A controller whose capability is absent is skipped. `Controller` is the
 * host's type of controller, and matters only to a provider that starts its own.
 */
export interface CloudProvider<Controller = never> {
  readonly instances?: Instances;
  readonly zones?: Zones;
  readonly instanceTags?: InstanceTags;
  readonly loadBalancers?: LoadBalancers;
  readonly routes?: Routes;
  readonly volumes?: Volumes;
  readonly diagnostics?: Diagnostics;
  readonly orphans?: Orphans;
  /** Called once, before any controller is set up. */
  initialize?(host: ProviderHost<Controller>, call: Call): void | Promise<void>;
  /** Releases connections and timers. */
  close?(): void;
}

export interface ProviderDefinition<Controller = never> {
  /** The value of `--cloud-provider` that selects it. */
  readonly name: string;
  /** The host shows these in its help, validates them, and passes their values to `create`. */
  readonly flags?: ProviderFlags;
  /** May read the cloud but not change it. Rejects with `CloudConfigError` on a bad config. */
  create(environment: ProviderEnvironment, call: Call): Promise<CloudProvider<Controller>>;
}
