import type { CloudNode } from './objects.js';

export type LogFields = Readonly<Record<string, unknown>>;

export interface ProviderLog {
  info(message: string, fields?: LogFields): void;
  warn(message: string, fields?: LogFields): void;
}

export interface ProviderClock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Milliseconds from any start, which never go back. Ages and deadlines use this. */
  monotonic?(): number;
  /** Rejects as soon as the signal aborts. */
  sleep(ms: number, signal: AbortSignal): Promise<void>;
}

export type MetricLabels = Readonly<Record<string, string>>;

export interface MetricDefinition {
  readonly name: string;
  readonly help: string;
  readonly labelNames: readonly string[];
}

export interface ProviderMetrics {
  counter(definition: MetricDefinition): { inc(labels: MetricLabels): void };
  histogram(definition: MetricDefinition): { observe(labels: MetricLabels, value: number): void };
}

/** All that a provider takes from the process around it. */
export interface ProviderEnvironment {
  /** The file given as `--cloud-config`. The path is for error messages. */
  readonly config?: { readonly path: string; readonly text: string };
  /** The value of `--cluster-name`. */
  readonly clusterName: string;
  /** The values of the provider's own flags. `flagValues` gives them their types. */
  readonly flags?: Readonly<Record<string, string | number | boolean>>;
  /**
   * Given only to a command that changes nothing. Someone may run that on their own machine, where
   * the cluster's Nodes are the only way to learn what the config leaves out.
   */
  readonly listNodes?: () => Promise<readonly CloudNode[]>;
  readonly log: ProviderLog;
  readonly clock: ProviderClock;
  readonly metrics?: ProviderMetrics;
}
