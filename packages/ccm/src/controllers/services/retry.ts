// Pure: how a sync that keeps failing is retried without repairing drift.

import { isDeepStrictEqual } from 'node:util';
import type { CloudChange } from '@outtree/cloud-provider-api';

/** What became of the changes of one call to the provider. */
export interface Ledger {
  readonly proposed: CloudChange[];
  readonly made: CloudChange[];
  readonly refused: CloudChange[];
  /** The cause of each change that was held. */
  readonly held: string[];
}

/** A full sync that failed. */
export interface Attempt {
  readonly proposed: ReadonlySet<string>;
  readonly refused: ReadonlySet<string>;
  /** It has applied all that it can, until the Service is edited or the cloud relents. */
  readonly isStuck: boolean;
}

export function newLedger(): Ledger {
  return { proposed: [], made: [], refused: [], held: [] };
}

/** One refusal may be part of an outage that also kept other changes from being proposed. */
export function attemptOf(ledger: Ledger, isInvalid: boolean, last: Attempt | undefined): Attempt {
  const refused = new Set(ledger.refused.map(keyOf));
  const isRefusedAgain = refused.size > 0 && isDeepStrictEqual(refused, last?.refused);
  const proposed = new Set(ledger.proposed.map(keyOf));
  return { proposed, refused, isStuck: isInvalid || isRefusedAgain };
}

/** The cloud may not show these changes yet, so that the retry proposes them again. */
export function including(attempt: Attempt, changes: readonly CloudChange[]): Attempt {
  return { ...attempt, proposed: new Set([...attempt.proposed, ...changes.map(keyOf)]) };
}

/** A retry may repeat the attempt. Once a refused change passes, the edit goes on from there. */
export function isPartOfRetry(
  attempt: Attempt,
  change: CloudChange,
  made: readonly CloudChange[],
): boolean {
  return attempt.proposed.has(keyOf(change)) || hasMovedOn(attempt, made);
}

export function hasMovedOn({ refused }: Attempt, made: readonly CloudChange[]): boolean {
  return made.some((change) => refused.has(keyOf(change)));
}

function keyOf({ action, resource, name, before, after }: CloudChange): string {
  return JSON.stringify([action, resource, name, before, after]);
}
