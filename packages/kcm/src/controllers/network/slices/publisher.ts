import {
  type Client,
  controlledBy,
  isDeleting,
  keyOf,
  type KubeObject,
  labelOf,
  type Queue,
  type Setup,
  type Store,
  type StringMap,
  type Whole,
} from '@outtree/controller-framework';
import { EndpointSlice } from '@outtree/controller-framework/kinds';
import { withEntries } from '../../../common/string-maps.js';
import { sumOf } from '../../../common/sum.js';
import { type Sizes, sliceMetrics } from './metrics.js';
import type { Group, SlicePlan } from './packing.js';

const SERVICE_NAME = 'kubernetes.io/service-name';
const MANAGED_BY = 'endpointslice.kubernetes.io/managed-by';

type Slice = Whole<EndpointSlice>;

interface Publication {
  readonly owner: KubeObject;
  readonly labels: StringMap;
  readonly annotate: (current: StringMap | undefined) => StringMap;
}

/** Finds, writes and measures the EndpointSlices of one manager. */
export class SlicePublisher {
  readonly store: Store<Slice>;
  readonly #manager: string;
  readonly #metrics: ReturnType<typeof sliceMetrics>;
  readonly #sizes = new Map<string, Sizes>();

  constructor(
    { cache, metrics }: Pick<Setup, 'cache' | 'metrics'>,
    manager: string,
    metricPrefix: string,
  ) {
    this.store = cache.of(EndpointSlice);
    this.#manager = manager;
    this.#metrics = sliceMetrics(metrics, metricPrefix, this.#sizes);
  }

  readonly #serviceKeyOf = (slice: EndpointSlice): string | undefined => {
    const name = labelOf(slice, SERVICE_NAME);
    return name && labelOf(slice, MANAGED_BY) === this.#manager
      ? keyOf({ namespace: slice.metadata.namespace, name })
      : undefined;
  };

  /** For `onChange`: queues the Service that a slice belongs to, or belonged to. */
  queueOwners(
    delayMs: number,
  ): (before: Slice | undefined, after: Slice | undefined, queue: Queue) => void {
    return (before, after, queue) => {
      for (const slice of [before, after]) {
        const key = slice && this.#serviceKeyOf(slice);
        if (key) queue.add(key, delayMs);
      }
    };
  }

  slicesOf(key: string): Slice[] {
    return this.store
      .index(this.#serviceKeyOf)
      .get(key)
      .filter((slice) => !isDeleting(slice));
  }

  labelsFor(
    { metadata }: KubeObject,
    further: Readonly<Record<string, string | undefined>> = {},
  ): StringMap {
    return withEntries(metadata.labels, {
      ...further,
      [SERVICE_NAME]: metadata.name,
      [MANAGED_BY]: this.#manager,
    });
  }

  /** Deletes last, so that no endpoint is missing in between. */
  async apply(
    client: Client,
    plan: SlicePlan<Slice>,
    { owner, labels, annotate }: Publication,
  ): Promise<void> {
    const { namespace, name } = owner.metadata;
    const { changes, added, removed } = this.#metrics;
    const body = ({ addressType, endpoints, ports }: Group): Group => ({
      addressType,
      endpoints,
      ports: ports.map((port) => ({ ...port, name: port.name ?? '' })),
    });
    for (const content of isDeleting(owner) ? [] : plan.create) {
      const metadata = {
        namespace,
        generateName: `${name}-`,
        ownerReferences: [controlledBy(owner)],
        labels,
        annotations: annotate(undefined),
      };
      await client.create(EndpointSlice, { metadata, ...body(content) });
      changes.inc({ operation: 'create' });
    }
    for (const { slice, content } of plan.update) {
      const metadata = {
        ...slice.metadata,
        labels,
        annotations: annotate(slice.metadata.annotations),
      };
      await client.update(EndpointSlice, { ...slice, metadata, ...body(content) });
      changes.inc({ operation: 'update' });
    }
    await this.remove(client, plan.remove);
    added.observe(plan.tally.added);
    removed.observe(plan.tally.removed);
  }

  async remove(client: Client, slices: readonly Slice[]): Promise<void> {
    for (const slice of slices) {
      await client.delete(EndpointSlice, slice);
      this.#metrics.changes.inc({ operation: 'delete' });
    }
  }

  measure(key: string, groups: readonly Group[], capacity: number): void {
    this.#sizes.set(key, {
      endpoints: sumOf(groups, ({ endpoints }) => endpoints.length),
      fewestSlices: sumOf(groups, ({ endpoints }) => Math.ceil(endpoints.length / capacity) || 1),
      slices: () => this.slicesOf(key).length,
    });
  }

  forget(key: string): void {
    this.#sizes.delete(key);
  }
}
