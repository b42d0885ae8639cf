import type { Client } from '../client/client.js';
import type { ClientSettings } from '../client/writer.js';
import type { Change } from '../client/writes.js';
import type { Gate, Sink } from './gate.js';
import { PlanSink } from './plan-sink.js';
import { PlanningClient } from './planning-client.js';
import type { Rights } from './rights.js';

export interface PlannedChange extends Change {
  readonly reason?: string;
  /** The objects behind the reason, each as `Kind namespace/name`. */
  readonly objects?: readonly string[];
  /** Why the API server did not confirm this result. */
  readonly estimate?: string;
}

export interface Findings {
  list(change: PlannedChange): void;
  warn(subject: string, message: string): void;
}

/** What makes one controller's reconciles a plan. */
export class Planner {
  constructor(
    private readonly rights: Rights,
    private readonly findings: Findings,
  ) {}

  sink(settings: ClientSettings): Sink {
    return new PlanSink(settings, this.rights, this.findings);
  }

  client(settings: ClientSettings & { readonly gate: Gate }): Client {
    return new PlanningClient({ ...settings, rights: this.rights });
  }
}
