import {
  type Clock,
  findCondition,
  type KubeObject,
  type Store,
} from '@outtree/controller-framework';
import type { NodeView } from '../../../views/nodes.js';
import { readiness } from './marks.js';

export const LEASE_NAMESPACE = 'kube-node-lease';

/** When each Node was last heard from, by our own clock, since a kubelet's may be wrong. */
export class Heartbeats {
  readonly #clock: Clock;
  readonly #leases: Store<KubeObject>;
  readonly #heardAt = new Map<string, number>();
  /** What live reads last showed, and no watch may have: a Lease's version, and a status's time. */
  readonly #readLeases = new Map<string, string>();
  readonly #readReports = new Map<string, string | undefined>();
  #since = 0;

  constructor(nodes: Store<NodeView>, leases: Store<KubeObject>, clock: Clock) {
    this.#clock = clock;
    this.#leases = leases;
    nodes.subscribe((before, after) => {
      if (!after) this.#forget(before?.metadata.name ?? '');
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

  /** Takes in a Lease that was read live. A renewal counts once, from when it is first seen. */
  noteLease({ metadata }: KubeObject): void {
    const { name, resourceVersion } = metadata;
    const known = [
      this.#leases.get(metadata)?.metadata.resourceVersion,
      this.#readLeases.get(name),
    ];
    if (!this.#heardAt.has(name) || known.includes(resourceVersion)) return;
    this.#readLeases.set(name, resourceVersion);
    this.#heardAt.set(name, this.#clock.monotonic());
  }

  /** The same, for a Node that was read live. */
  noteNode(cached: NodeView, live: NodeView): void {
    const { name } = cached.metadata;
    if ([reportedAt(cached), this.#readReports.get(name)].includes(reportedAt(live))) return;
    this.#readReports.set(name, reportedAt(live));
    this.#heardAt.set(name, this.#clock.monotonic());
  }

  silentMs(node: NodeView): number {
    const { name, creationTimestamp } = node.metadata;
    const watchedMs = this.#clock.monotonic() - Math.max(this.#heardAt.get(name) ?? 0, this.#since);
    const hasReported =
      readiness(node) !== undefined ||
      this.#readLeases.has(name) ||
      this.#readReports.has(name) ||
      this.#leases.get({ namespace: LEASE_NAMESPACE, name });
    // Only a Node that has never spoken is dated: after an outage, every heartbeat is old.
    return hasReported
      ? watchedMs
      : Math.max(watchedMs, this.#clock.now() - Date.parse(creationTimestamp));
  }

  #forget(name: string): void {
    for (const map of [this.#heardAt, this.#readLeases, this.#readReports]) map.delete(name);
  }
}

function reportedAt(node: NodeView): string | undefined {
  return findCondition(node.status.conditions, 'Ready')?.lastHeartbeatTime;
}
