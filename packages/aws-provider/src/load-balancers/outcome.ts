// Pure: one error, or none, for all that went wrong in a call.

import {
  CloudError,
  type CloudWarning,
  InvalidRequestError,
  RetryLaterError,
} from '@outtree/cloud-provider-api';

/** A Service may have hundreds of ports, each with the same failure in other words. */
const MAX_CAUSES = 10;

/** Its class says what helps: an edit, a short wait, or retries. */
export function errorFor(
  faults: readonly string[],
  failures: readonly Error[],
): CloudError | undefined {
  const causes = [...new Set([...faults, ...failures.map(({ message }) => message)])];
  if (causes.length === 0) return undefined;
  const more = causes.length > MAX_CAUSES ? [`and ${causes.length - MAX_CAUSES} more`] : [];
  const message = [...causes.slice(0, MAX_CAUSES), ...more].join('; ');
  const retried = failures.filter((error) => !(error instanceof InvalidRequestError));
  if (retried.length === 0) return new InvalidRequestError(message);
  const options = { cause: retried[0] };
  return retried.every((error) => error instanceof RetryLaterError)
    ? new RetryLaterError(message, Math.min(...retried.map(({ delayMs }) => delayMs)), options)
    : new CloudError(message, options);
}

/** That clients get in who should not matters most, and the first reason names the condition. */
const EXPOSURE = ['SchemeNotChanged', 'SourceRangesNotEnforced', 'PortNotClosed'];

export function distinct(warnings: readonly CloudWarning[]): CloudWarning[] {
  const rank = ({ reason }: CloudWarning): number => (EXPOSURE.includes(reason) ? 0 : 1);
  const once = new Map(warnings.map((warning) => [warning.message, warning]));
  return [...once.values()].sort((a, b) => rank(a) - rank(b));
}
