import {
  type Clock,
  findCondition,
  type KubeObject,
  type Store,
} from '@outtree/controller-framework';
import type { NodeView } from '../../../views/nodes.js';
import { readiness } from './marks.js';

const LEASE_NAMESPACE = 'kube-node-lease';

/** When each Node was last heard from, by our own clock, since a kubelet's may be wrong. */
export class Heartbeats {
  readonly #clock: Clock;
  readonly #leases: Store<KubeObject>;
  readonly #heardAt = new Map<string, number>();
  #since = 0;

  constructor(nodes: Store<NodeView>, leases: Store<KubeObject>, clock: Clock) {
    this.#clock = clock;
    this.#leases = leases;
    const reportedAt = (node: NodeView): string | undefined =>
      findCondition(node.status.conditions, 'Ready')?.lastHeartbeatTime;
    nodes.subscribe((before, after) => {
      if (!after) this.#heardAt.delete(before?.metadata.name ?? '');
      else if (!before || reportedAt(before) !== reportedAt(after))
        this.#heardAt.set(after.metadata.name, clock.monotonic());
    });
    leases.subscribe((_before, after) => {
      if (after?.metadata.namespace !== LEASE_NAMESPACE || !this.#heardAt.has(after.metadata.name))
        return;
      this.#heardAt.set(after.metadata.name, clock.monotonic());
    });
  }

  /** Grants every Node that has ever reported a full grace period from now. */
  restart(): void {
    this.#since = this.#clock.monotonic();
  }

  silentMs(node: NodeView): number {
    const { name, creationTimestamp } = node.metadata;
    const watchedMs = this.#clock.monotonic() - Math.max(this.#heardAt.get(name) ?? 0, this.#since);
    const hasReported =
      readiness(node) !== undefined || this.#leases.get({ namespace: LEASE_NAMESPACE, name });
    // Only a Node that has never spoken is dated: after an outage, every heartbeat is old.
    return hasReported
      ? watchedMs
      : Math.max(watchedMs, this.#clock.now() - Date.parse(creationTimestamp));
  }
}
