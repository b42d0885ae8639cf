import {
  type Context,
  type EventTarget,
  isAlreadyExists,
  isConflict,
  isNamespaceGone,
  messageOf,
} from '@outtree/controller-framework';

/** For `catch`: warns of a failed write, unless it only lost a race, and lets it be retried. */
export function reportingFailure(
  { events }: Context,
  target: EventTarget,
  reason: string,
): (error: unknown) => void {
  return (error) => {
    if (isNamespaceGone(error)) return;
    if (!isConflict(error) && !isAlreadyExists(error))
      events.warning(target, reason, `Cannot publish the endpoints: ${messageOf(error)}`);
    throw error;
  };
}
