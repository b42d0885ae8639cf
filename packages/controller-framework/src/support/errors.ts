/** A mistake in flags or files. A program prints the message on one line and exits with 1. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

export function messageOf(error: unknown): string {
  // A connection that failed on every address of a host has no message of its own.
  if (error instanceof AggregateError && !error.message)
    return error.errors.map(messageOf).join('; ');
  return error instanceof Error ? error.message : String(error);
}
