import type { Client } from '../client/client.js';
import { ignoring, isConflict, isNotFound } from '../client/errors.js';
import type { Kind } from '../kinds/kind.js';
import { mergePatchBetween } from '../values/merge-patch.js';
import { isDeleting, type KubeObject } from '../values/object.js';
import type { Context } from './context.js';
import type { Reconciler } from './loop.js';
import type { Outcome } from './outcome.js';
import { isRace } from './races.js';
import { type Ending, type Status, statusAfter, type StatusCondition } from './status-report.js';
import type { Wait } from './waits.js';

const MAX_ATTEMPTS = 5;

/** The fields of a status that a reconcile sets. Conditions are merged by type, and get their times. */
export type StatusFields<T> = T extends { readonly status?: infer S }
  ? Partial<Omit<NonNullable<S>, keyof Status>> & {
      readonly conditions?: readonly StatusCondition[];
    }
  : never;

/** What `.status` adds to the context of a reconcile. */
export interface HasStatus<T> {
  /**
   * Adds to the one write of the status that ends the reconcile, also if it throws later. A field
   * that is not set stays as it is, and one that is set to `undefined` is removed.
   */
  readonly setStatus: (fields: StatusFields<T>) => void;
}

export type Summarize<T, C> = (object: T, context: C) => StatusFields<T>;

type Reporting = KubeObject & { readonly status?: Status };

/** Ends each reconcile with one write of the status, if that has changed. */
export function withStatus<T extends KubeObject, C extends Context>(
  kind: Kind,
  summaries: readonly Summarize<T, C>[],
  reconcile: Reconciler<T, C & HasStatus<T>>,
): Reconciler<T, C> {
  return async (object, given) => {
    const [fields, waits]: [Status[], Wait[]] = [[], []];
    const context = {
      ...given,
      setStatus: (some: StatusFields<T>) => void fields.push(some),
      onWait(wait: Wait): void {
        waits.push(wait);
        given.onWait?.(wait);
      },
    };
    let failure: Ending['failure'];
    let outcome: Outcome = undefined;
    try {
      outcome = await reconcile(object, context);
    } catch (error) {
      failure = { error };
    }
    try {
      for (const summarize of summaries) fields.push(summarize(object, context));
    } catch (error) {
      failure ??= { error };
    }

    // It has been cleaned up, and is gone or about to go.
    if (isDeleting(object) && !failure && !outcome) return undefined;
    if (isDeleting(object)) waits.push({ reason: 'Deleting', message: 'it is being deleted' });
    const ending = {
      fields,
      waits,
      failure,
      isUndecided: failure !== undefined && isRace(failure.error),
    };
    const statusFor = (stored: Reporting): Status =>
      statusAfter(object, stored.status, ending, given.clock.now());
    // The reconcile's own error is the one to report, and its retry writes the status again.
    await save(given.client, kind, object, statusFor).catch(ignoring(() => failure !== undefined));
    if (failure) throw failure.error;
    return outcome;
  };
}

/** A conflict must not lose what the reconcile has learnt, such as the ID of what it made outside. */
async function save(
  client: Client,
  kind: Kind,
  object: Reporting,
  statusFor: (stored: Reporting) => Status,
): Promise<void> {
  let stored: Reporting | undefined = object;
  for (let attempt = 1; stored?.metadata.uid === object.metadata.uid; attempt++) {
    const patch = mergePatchBetween({ status: stored.status }, { status: statusFor(stored) });
    try {
      if (patch)
        await client.patch<Reporting>(kind, stored, patch, {
          subresource: 'status',
          ifUnchanged: true,
        });
      return;
    } catch (error) {
      if (!(isConflict(error) || isNotFound(error)) || attempt === MAX_ATTEMPTS) throw error;
      stored = await client.get(kind, object.metadata);
      if (stored?.metadata.uid === object.metadata.uid && isNotFound(error))
        throw new Error(`a ${kind.kind} has no status subresource`, { cause: error });
    }
  }
}
