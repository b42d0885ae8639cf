import {
  type Client,
  ignoring,
  isDeleting,
  isHeld,
  type KubeObject,
  type Setup,
  type Store,
  type StringMap,
  type Whole,
} from '@outtree/controller-framework';
import { EndpointSlice } from '@outtree/controller-framework/kinds';
import { sumOf } from '../../../numbers.js';
import { type Sizes, sliceMetrics } from './metrics.js';
import type { Group, SlicePlan } from './packing.js';
import {
  draftSlices,
  type Publication,
  refilled,
  serviceKeyOf,
  sliceLabels,
} from './publication.js';

type Slice = Whole<EndpointSlice>;

/** Finds, writes and measures the EndpointSlices of one manager. */
export class SlicePublisher {
  readonly store: Store<Slice>;
  readonly #metrics: ReturnType<typeof sliceMetrics>;
  readonly #sizes = new Map<string, Sizes>();

  constructor(
    { cache, metrics }: Pick<Setup, 'cache' | 'metrics'>,
    private readonly manager: string,
    metricPrefix: string,
  ) {
    this.store = cache.of(EndpointSlice);
    this.#metrics = sliceMetrics(metrics, metricPrefix, this.#sizes);
  }

  readonly serviceKeyOf = (slice: EndpointSlice): string | undefined =>
    serviceKeyOf(slice, this.manager);

  slicesOf(key: string): Slice[] {
    return this.store
      .index(this.serviceKeyOf)
      .get(key)
      .filter((slice) => !isDeleting(slice));
  }

  labelsFor(owner: KubeObject, further?: Readonly<Record<string, string | undefined>>): StringMap {
    return sliceLabels(owner, this.manager, further);
  }

  /** Deletes last, so that no endpoint is missing in between. */
  async apply(client: Client, plan: SlicePlan<Slice>, publication: Publication): Promise<void> {
    const { changes, added, removed } = this.#metrics;
    const writer = client.because('EndpointsChanged', publication.owner);
    for (const draft of draftSlices(plan.create, publication)) {
      await writer.create(EndpointSlice, draft);
      changes.inc({ operation: 'create' });
    }
    for (const { slice, content } of plan.update) {
      await writer.update(EndpointSlice, refilled(slice, content, publication));
      changes.inc({ operation: 'update' });
    }
    await this.remove(client, plan.remove);
    added.observe(plan.tally.added);
    removed.observe(plan.tally.removed);
  }

  async remove(client: Client, slices: readonly Slice[]): Promise<void> {
    for (const slice of slices) {
      await client
        .because('SliceUnneeded')
        .delete(EndpointSlice, slice)
        .then(() => this.#metrics.changes.inc({ operation: 'delete' }), ignoring(isHeld));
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
