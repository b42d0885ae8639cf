import type { CloudNode } from '@outtree/cloud-provider-api';

export interface Goal<Model> {
  readonly model: Model;
  readonly nodes: readonly CloudNode[];
  /** Only the backends, their rules and their zones follow. Every other setting stays as it is. */
  readonly backendsOnly: boolean;
}

/** A load balancer after a sync. */
export interface Converged {
  /** A plan for a new one has none, and nor has one that AWS could not set up. */
  readonly hostname?: string;
  /** It has no listener. */
  readonly isIdle?: boolean;
}
