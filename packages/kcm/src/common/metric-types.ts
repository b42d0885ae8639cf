import type { Metrics } from '@outtree/controller-framework';

export type Counter = ReturnType<Metrics['counter']>;
export type Histogram = ReturnType<Metrics['histogram']>;
