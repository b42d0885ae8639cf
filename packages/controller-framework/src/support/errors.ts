/** A mistake in flags or files. A program prints the message on one line and exits with 1. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

/** The message of whatever was thrown, without its stack or its causes. */
export function messageOf(error: unknown): string {
  // A connection that failed on every address of a host has no message of its own.
  if (error instanceof AggregateError && !error.message)
    return error.errors.map(messageOf).join('; ');
  return error instanceof Error ? error.message : String(error);
}

/** The messages of an error's causes, outermost first, but for those that an earlier one quotes. */
export function causesOf(error: unknown): string[] {
  const messages = [messageOf(error)];
  const seen = new Set<unknown>();
  for (
    let link = error;
    link instanceof Error && link.cause && !seen.has(link);
    link = link.cause
  ) {
    seen.add(link);
    const message = messageOf(link.cause);
    if (!messages.some((earlier) => earlier.includes(message))) messages.push(message);
  }
  return messages.slice(1);
}

/** The stack of an error that the language throws at a bug, and otherwise `undefined`. */
export function stackIfUnexpected(error: unknown): string | undefined {
  const types = [TypeError, RangeError, ReferenceError];
  return types.some((type) => error instanceof type) ? (error as Error).stack : undefined;
}

export class HeldChange extends Error {}

/** The change was not made, because a brake holds it. The hold is reported already. */
export function isHeld(error: unknown): boolean {
  return error instanceof HeldChange;
}

const UNSENT = 'a shadow sends no change';

/** A removal counts as held, so that its controller neither backs off nor tries another way. */
export function unsent({ isRemoval = false } = {}): Error {
  return new (isRemoval ? HeldChange : Error)(UNSENT);
}

/** The change was not made, because this is a shadow. The live manager may yet make it. */
export function isUnsent(error: unknown): boolean {
  return error instanceof Error && error.message === UNSENT;
}
