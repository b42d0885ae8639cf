import type { CloudNode } from '@outtree/cloud-provider-api';
import { referenceOf } from '../instances/node-reference.js';

/** Long enough for a load balancer whose syncs fail, or are paused, to catch up. */
const REMEMBER_MS = 24 * 3_600_000;

/** The instances that are Nodes, or were until lately. Kubernetes has the say over their backends. */
export class KnownNodes {
  readonly #forgetAt = new Map<string, number>();
  /** Those that have been backends. They stay the cluster's, whatever becomes of their tag. */
  readonly proven = new Set<string>();

  note(nodes: readonly CloudNode[], now: number): void {
    for (const [id, at] of this.#forgetAt) {
      if (at === Infinity) this.#forgetAt.set(id, now + REMEMBER_MS);
      if (at > now) continue;
      this.#forgetAt.delete(id);
      this.proven.delete(id);
    }
    for (const reference of nodes.map(referenceOf))
      if (reference.kind === 'id') this.#forgetAt.set(reference.id, Infinity);
  }

  has(instanceId: string): boolean {
    return this.#forgetAt.has(instanceId);
  }
}
