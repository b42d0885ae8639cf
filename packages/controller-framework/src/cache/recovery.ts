import { ApiError, hasCause, isOutage, TransportError } from '../client/errors.js';

/**
 * What a watch must do before it follows events. A server takes up a watch from any version, even
 * one from before a restore of etcd, so it never says that the stores hold a lost future.
 *
 * - `check`: ask whether etcd is behind the stores.
 * - `list`: list, while the stores go on serving.
 * - `distrust`: list, and let no reconcile start until then.
 */
export type Need = 'nothing' | 'check' | 'list' | 'distrust';

const BY_URGENCY: readonly Need[] = ['nothing', 'check', 'list', 'distrust'];

export function moreUrgent(a: Need, b: Need): Need {
  return BY_URGENCY.indexOf(a) > BY_URGENCY.indexOf(b) ? a : b;
}

/** The server ended a watch before its time, with nothing sent. */
export class EndedEarly extends Error {
  override readonly name = 'EndedEarly';
}

/** A list would have taken the stores back in time. */
export class OlderList extends Error {}

interface Circumstances {
  /** The request before this one broke as well. */
  readonly brokeBefore: boolean;
  /** This process did not run for a while, and would have missed an outage. */
  readonly wasPaused: boolean;
  /** No watch has worked for a good while. */
  readonly isLasting: boolean;
}

export function needAfter(
  error: unknown,
  { brokeBefore, wasPaused, isLasting }: Circumstances,
): Need {
  const isBroken = error instanceof TransportError;
  if (isOutage(error) || error instanceof OlderList || (isBroken && brokeBefore)) return 'distrust';
  if (wasPaused && (isBroken || error instanceof EndedEarly)) return 'distrust';
  // A restore with a bumped revision, which the server may have had time for.
  if (isOutdated(error)) return wasPaused || brokeBefore ? 'distrust' : 'list';
  if (!isRefusal(error)) return isLasting ? 'list' : 'check';
  // Lists alone keep up with an API that has no watch, but they would add to an overload.
  return error.code !== 429 && (error.code < 500 || isLasting) ? 'list' : 'nothing';
}

/** The API server itself said no, so it is there. */
export function isRefusal(error: unknown): error is ApiError {
  return error instanceof ApiError && !isOutage(error);
}

/** The server no longer has the version to go on from, or has never reached it. */
export function isOutdated(error: unknown): boolean {
  return (
    (error instanceof ApiError && error.code === 410) || hasCause(error, 'ResourceVersionTooLarge')
  );
}
