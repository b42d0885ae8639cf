import {
  type Client,
  controlledBy,
  exponentialBuckets,
  isDeleting,
  keyOf,
  type KubeObject,
  labelOf,
  type Metrics,
  type Setup,
  type Store,
  type StringMap,
  type Whole,
} from '@outtree/controller-framework';
import { EndpointSlice } from '@outtree/controller-framework/kinds';
import type { Counter, Histogram } from '../../../common/metric-types.js';
import { withEntries } from '../../../common/string-maps.js';
import type { Group, SlicePlan } from './packing.js';

const SERVICE_NAME = 'kubernetes.io/service-name';
const MANAGED_BY = 'endpointslice.kubernetes.io/managed-by';

export const COUNT_BUCKETS: number[] = exponentialBuckets(2, 2, 15);

type Slice = Whole<EndpointSlice>;

export interface Publication {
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

  readonly serviceKeyOf = (slice: EndpointSlice): string | undefined => {
    const name = labelOf(slice, SERVICE_NAME);
    return name && labelOf(slice, MANAGED_BY) === this.#manager
      ? keyOf({ namespace: slice.metadata.namespace, name })
      : undefined;
  };

  slicesOf(key: string): Slice[] {
    return this.store
      .index(this.serviceKeyOf)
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
    const sizes = groups.map(({ endpoints }) => endpoints.length);
    this.#sizes.set(key, {
      endpoints: sizes.reduce((sum, size) => sum + size, 0),
      fewestSlices: sizes.reduce((sum, size) => sum + Math.max(Math.ceil(size / capacity), 1), 0),
      slices: () => this.slicesOf(key).length,
    });
  }

  forget(key: string): void {
    this.#sizes.delete(key);
  }
}

interface Sizes {
  readonly endpoints: number;
  readonly fewestSlices: number;
  readonly slices: () => number;
}

function sliceMetrics(
  metrics: Metrics,
  prefix: string,
  sizes: ReadonlyMap<string, Sizes>,
): { added: Histogram; removed: Histogram; changes: Counter } {
  const total = (name: string, help: string, pick: (each: Sizes) => number): void => {
    const gauge = metrics.gauge({ name: `${prefix}_${name}`, help });
    metrics.beforeScrape(() =>
      gauge.set([...sizes.values()].reduce((sum, each) => sum + pick(each), 0)),
    );
  };
  total('endpoints_desired', 'Endpoints that are wanted.', (each) => each.endpoints);
  total('num_endpoint_slices', 'EndpointSlices that exist.', (each) => each.slices());
  total(
    'desired_endpoint_slices',
    'EndpointSlices that perfect packing would need.',
    (each) => each.fewestSlices,
  );
  const perSync = (what: string): Histogram =>
    metrics.histogram({
      name: `${prefix}_endpoints_${what}_per_sync`,
      help: `Endpoints ${what} in one pass.`,
      buckets: COUNT_BUCKETS,
    });
  return {
    added: perSync('added'),
    removed: perSync('removed'),
    changes: metrics.counter({
      name: `${prefix}_changes`,
      help: 'Writes of EndpointSlices.',
      labelNames: ['operation'],
    }),
  };
}
