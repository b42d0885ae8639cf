import {
  ApiError,
  type Client,
  formatSelector,
  type LabelSelector,
  type ObjectName,
  Quantity,
  type Kind,
  resourceName,
  lookup,
  parseDuration,
} from '@outtree/controller-framework';
import { sumOf } from '../../../numbers.js';

const CUSTOM = '/apis/custom.metrics.k8s.io';

/** Values are in thousandths, as everywhere in the autoscaler. */
export interface Sample {
  readonly value: number;
  /** When the measured window began. */
  readonly since?: number;
}

export type Samples = ReadonlyMap<string, Sample>;

interface MetricName {
  readonly name: string;
  readonly selector?: LabelSelector;
}

interface PodUsage {
  readonly metadata: ObjectName;
  readonly timestamp: string;
  readonly window?: string;
  readonly containers?:
    | readonly {
        readonly name: string;
        readonly usage?: Readonly<Record<string, string>>;
      }[]
    | null;
}

interface MetricValue {
  readonly describedObject: ObjectName;
  readonly value: string;
}

class NoValuesError extends Error {}

export function millisOf(quantity: string): number {
  return Number(Quantity.parse(quantity).millis);
}

/** The three metrics APIs, for one namespace. An answer without values is an error. */
export class MetricsApi {
  constructor(
    private readonly client: Pick<Client, 'getPath'>,
    private readonly namespace: string,
  ) {}

  /** A pod that lacks the resource in any container has no sample. */
  async resource(name: string, labelSelector: string, container?: string): Promise<Samples> {
    const pods = await this.#items<PodUsage>(
      `/apis/metrics.k8s.io/v1beta1/namespaces/${this.namespace}/pods`,
      { labelSelector },
    );
    const samples = new Map<string, Sample>();
    for (const { metadata, timestamp, window = '0s', containers } of pods) {
      const chosen = (containers ?? []).filter((each) => each.name === (container ?? each.name));
      const values = chosen.flatMap(({ usage }) => lookup(usage, name) ?? []);
      if (values.length > 0 && values.length === chosen.length)
        samples.set(metadata.name, {
          value: sumOf(values, millisOf),
          since: Date.parse(timestamp) - parseDuration(window),
        });
    }
    return samples;
  }

  async pods(metric: MetricName, labelSelector: string): Promise<Samples> {
    const values = await this.#custom('pods/*', metric, labelSelector);
    return new Map(
      values.map(({ describedObject, value }) => [
        describedObject.name,
        { value: millisOf(value) },
      ]),
    );
  }

  /** For a Namespace it is always the autoscaler's own. */
  async object(metric: MetricName, kind: Kind, name: string): Promise<number> {
    const subject =
      resourceName(kind) === 'namespaces'
        ? 'metrics'
        : `${resourceName(kind)}/${encodeURIComponent(name)}`;
    const [only, ...others] = await this.#custom(subject, metric);
    if (!only || others.length > 0)
      throw new Error('the metrics API has several values for one object');
    return millisOf(only.value);
  }

  /** Upstream asks in lower case, and adapters rely on it. Others know only the name as typed. */
  async external(metric: MetricName): Promise<number> {
    const name = metric.name.toLowerCase();
    try {
      return await this.#external({ ...metric, name });
    } catch (error) {
      // Adapters refuse an unknown name with any status. One that is silent is not asked twice.
      const wasAnswered = error instanceof ApiError || error instanceof NoValuesError;
      if (name === metric.name || !wasAnswered) throw error;
      return this.#external(metric).catch(() => {
        throw error;
      });
    }
  }

  async #external({ name, selector }: MetricName): Promise<number> {
    const path = `/apis/external.metrics.k8s.io/v1beta1/namespaces/${this.namespace}/${encodeURIComponent(name)}`;
    const values = await this.#items<MetricValue>(path, {
      labelSelector: selector && formatSelector(selector),
    });
    return sumOf(values, ({ value }) => millisOf(value));
  }

  async #custom(
    subject: string,
    { name, selector }: MetricName,
    labelSelector?: string,
  ): Promise<MetricValue[]> {
    const { preferredVersion } = (await this.client.getPath(CUSTOM)) as {
      preferredVersion: { version: string };
    };
    const path = `${CUSTOM}/${preferredVersion.version}/namespaces/${this.namespace}/${subject}/${encodeURIComponent(name)}`;
    return this.#items(path, {
      labelSelector,
      metricLabelSelector: selector && formatSelector(selector),
    });
  }

  async #items<T>(path: string, query: Record<string, string | undefined>): Promise<T[]> {
    const { items } = (await this.client.getPath(path, { query })) as { items?: T[] | null };
    if (!items?.length) throw new NoValuesError('the metrics API has no values');
    return items;
  }
}
