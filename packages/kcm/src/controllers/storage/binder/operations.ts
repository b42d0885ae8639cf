import type { Clock, KubeObject, Metrics } from '@outtree/controller-framework';
import { type Counter, type Histogram, MetricFamily } from '../../../metric-family.js';
import { OPERATION_BUCKETS } from '../operation-buckets.js';

interface Operation {
  readonly plugin_name: string;
  readonly operation_name: 'provision' | 'delete';
}

/** The metrics of what the binder asks of provisioners, and of the default classes that it assigns. */
export class Operations {
  /** By the UID of the claim that is provisioned, or of the volume that is deleted. */
  readonly #open = new Map<string, { readonly labels: Operation; readonly began: number }>();
  readonly #durations: Histogram;
  readonly #errors: readonly Counter[];
  readonly #assignments: Counter;
  readonly #failedAssignments: Counter;

  constructor(
    metrics: Metrics,
    private readonly clock: Clock,
  ) {
    const family = new MetricFamily(metrics, 'volume_operation', ['plugin_name', 'operation_name']);
    const help = 'How long a volume took to be provisioned and bound, or to be deleted.';
    this.#durations = family.histogram('total_seconds', help, OPERATION_BUCKETS);
    // Upstream renamed it in 1.36, and serves both names.
    this.#errors = ['errors_total', 'total_errors'].map((name) =>
      family.counter(name, 'Failures to have a volume provisioned or deleted.'),
    );
    const retroactive = new MetricFamily(metrics, 'retroactive_storageclass');
    this.#assignments = retroactive.counter('total', 'Attempts to give a claim the default class.');
    this.#failedAssignments = retroactive.counter('errors_total', 'Those of them that failed.');
  }

  begin(
    { metadata: { uid } }: KubeObject,
    name: Operation['operation_name'],
    plugin = 'N/A',
  ): void {
    const labels = { plugin_name: plugin, operation_name: name };
    if (!this.#open.has(uid)) this.#open.set(uid, { labels, began: this.clock.monotonic() });
  }

  fail({ metadata }: KubeObject): void {
    const open = this.#open.get(metadata.uid);
    if (open) for (const errors of this.#errors) errors.inc({ ...open.labels });
  }

  finish(object: KubeObject): void {
    const open = this.#open.get(object.metadata.uid);
    if (open)
      this.#durations.observe({ ...open.labels }, (this.clock.monotonic() - open.began) / 1000);
    this.forget(object);
  }

  forget({ metadata }: KubeObject): void {
    this.#open.delete(metadata.uid);
  }

  async assigning(write: Promise<unknown>): Promise<void> {
    this.#assignments.inc();
    await write.catch((error: unknown) => {
      this.#failedAssignments.inc();
      throw error;
    });
  }
}
