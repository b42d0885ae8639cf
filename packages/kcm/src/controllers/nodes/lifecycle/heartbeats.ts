import {
  type Clock,
  findCondition,
  type KubeObject,
  type Store,
} from '@outtree/controller-framework';
import type { NodeView } from '../../../views/nodes.js';

const LEASE_NAMESPACE = 'kube-node-lease';

/** When each Node was last heard from, by our own clock, since a kubelet's may be wrong. */
export class Heartbeats {
  readonly #clock: Clock;
  readonly #heardAt = new Map<string, number>();
  #since = 0;

  constructor(nodes: Store<NodeView>, leases: Store<KubeObject>, clock: Clock) {
    this.#clock = clock;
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

  /** Grants every Node a full grace period from now. */
  restart(): void {
    this.#since = this.#clock.monotonic();
  }

  silentMs({ metadata }: NodeView): number {
    return this.#clock.monotonic() - Math.max(this.#heardAt.get(metadata.name) ?? 0, this.#since);
  }
}
