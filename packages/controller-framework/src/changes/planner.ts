import type { Client } from '../client/client.js';
import type { ClientSettings } from '../client/writer.js';
import type { Gate, Sink } from './gate.js';
import { type Findings, PlanSink } from './plan-sink.js';
import { PlanningClient } from './planning-client.js';
import type { Rights } from './rights.js';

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
