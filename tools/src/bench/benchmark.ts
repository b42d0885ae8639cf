import type { Implementation } from '../managers.js';

/** `floor` does the same work with no manager. */
export type Subject = Implementation | 'floor';

/** Each figure's name ends in its unit. */
export type Figures = Record<string, number>;

export interface Size {
  readonly nodes: number;
  readonly deployments: number;
  readonly replicas: number;
  readonly namespaces: number;
  readonly completions: number;
  readonly services: number;
  /** `--kube-api-qps` for both managers, or 0 for their default. */
  readonly qps: number;
}

export interface Benchmark {
  readonly summary: string;
  readonly subjects: readonly Subject[];
  /** Its sizes, where they differ from the usual ones. */
  readonly size?: Partial<Size>;
  /** Prepares what all runs share, and has `measure` make the runs. */
  stage(size: Size, measure: (run: Run) => Promise<void>): Promise<void>;
}

/** Measures one subject once. */
export type Run = (subject: Subject) => Promise<Figures>;

/** The stage of a benchmark whose runs share nothing. */
export function separately(
  run: (subject: Subject, size: Size) => Promise<Figures>,
): Benchmark['stage'] {
  return (size, measure) => measure((subject) => run(subject, size));
}

export const USUAL_SIZE: Size = {
  nodes: 500,
  deployments: 500,
  replicas: 20,
  namespaces: 1,
  completions: 5000,
  services: 30,
  qps: 5000,
};

export function upTo(count: number): number[] {
  return Array.from({ length: count }, (_, number) => number);
}

export function percentile(samples: readonly number[], fraction: number): number {
  return (
    samples.toSorted((a, b) => a - b)[Math.max(Math.ceil(samples.length * fraction) - 1, 0)] ?? NaN
  );
}

export async function secondsFor(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return secondsSince(startedAt);
}

export function secondsSince(time: number): number {
  return (performance.now() - time) / 1000;
}

/** The most seconds between one of these times and the next, or now. */
export function longestGap(times: readonly number[]): number {
  return Math.max(...times.map((at, turn) => (times[turn + 1] ?? performance.now()) - at)) / 1000;
}
