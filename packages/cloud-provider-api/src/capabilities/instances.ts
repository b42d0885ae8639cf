import type { Call } from '../call.js';
import type { CloudNode, NodeAddress, StringMap } from '../objects.js';

export interface InstanceMetadata {
  readonly providerID: string;
  readonly instanceType?: string;
  /** In a stable order, with the primary address first. */
  readonly addresses: readonly NodeAddress[];
}

/**
 * - `shutdown`: stopped, and may start again.
 * - `terminated`: the cloud says that it is gone for good.
 * - `not-found`: the cloud has no record of it, which can also be true of a very new instance.
 * - `foreign`: the Node's provider ID belongs to another cloud, or to a region that cannot be asked.
 */
export type InstanceState = 'running' | 'shutdown' | 'terminated' | 'not-found' | 'foreign';

/** Finds a Node's machine by its provider ID or, without one, by its name and addresses. */
export interface Instances {
  /** Rejects with `InstanceNotFoundError` when no live machine matches. */
  metadata(node: CloudNode, call: Call): Promise<InstanceMetadata>;
  /** Nodes are deleted on this answer: it must not come from a cache, and a failure must reject. */
  state(node: CloudNode, call: Call): Promise<InstanceState>;
  /** Whether the Node's machine has no `terminated` state, so that `not-found` is its ordinary end. */
  endsWithoutRecord?(node: CloudNode): boolean;
}

export interface Placement {
  readonly zone?: string;
  readonly region?: string;
  /** Further topology labels, outside the `kubernetes.io` and `k8s.io` domains. */
  readonly labels?: StringMap;
}

export interface Zones {
  /** Rejects with `InstanceNotFoundError` when no live machine matches. */
  placement(node: CloudNode, call: Call): Promise<Placement>;
}

export interface InstanceTags {
  /** Resolves to false for a Node whose machine cannot carry tags. */
  add(node: CloudNode, tags: StringMap, call: Call): Promise<boolean>;
  /** Succeeds when the machine or the tags are already gone. */
  remove(node: CloudNode, tags: StringMap, call: Call): Promise<void>;
}
