import { isEqual } from '@outtree/controller-framework';
import type { Service } from '@outtree/controller-framework/kinds';
import { requestOf } from './eligibility.js';

/** What the last successful sync of a Service worked from. */
export interface Applied {
  readonly service: Service;
  /** Counts the changes to the Nodes that could be backends. */
  readonly nodesVersion: number;
  readonly driftCheckAt: number;
}

export type Step = 'ensure' | 'check-drift' | 'update-backends';

/** The least that must be asked of the cloud. */
export function nextStep(
  service: Service,
  applied: Applied | undefined,
  nodesVersion: number,
  now: number,
): Step | undefined {
  if (!applied || !isEqual(requestOf(applied.service), requestOf(service))) return 'ensure';
  // An overwritten status waits for this too: its writer would answer each repair at once.
  if (now >= applied.driftCheckAt) return 'check-drift';
  return applied.nodesVersion === nodesVersion ? undefined : 'update-backends';
}

/** All checks fall on the same ticks, so that the provider can batch its reads. */
export function nextDriftCheck(now: number, periodMs: number): number {
  return periodMs > 0 ? (Math.floor(now / periodMs) + 1) * periodMs : Infinity;
}
