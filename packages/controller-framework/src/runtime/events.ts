import type { ObjectReference } from '../kinds/parts.js';
import type { KubeObject } from '../values/object.js';

export const CHANGE_HELD = 'ChangeHeld';

/** What an event is about. A reference serves for an object that is not at hand. */
export type EventTarget = KubeObject | ObjectReference;

/** Records events in the background. It never fails, and drops what it cannot deliver. */
export interface Events {
  normal(target: EventTarget, reason: string, message: string): void;
  warning(target: EventTarget, reason: string, message: string): void;
}

export interface Occurrence {
  readonly type: 'Normal' | 'Warning';
  readonly target: ObjectReference;
  readonly reason: string;
  readonly message: string;
}

export function eventsInto(record: (occurrence: Occurrence) => void): Events {
  return {
    normal: (target, reason, message) =>
      record({ type: 'Normal', target: referenceTo(target), reason, message }),
    warning: (target, reason, message) =>
      record({ type: 'Warning', target: referenceTo(target), reason, message }),
  };
}

/** Drops the events that come while `isMuted` holds. */
export function unless(isMuted: () => boolean, events: Events): Events {
  return {
    normal(...event) {
      if (!isMuted()) events.normal(...event);
    },
    warning(...event) {
      if (!isMuted()) events.warning(...event);
    },
  };
}

function referenceTo(target: EventTarget): ObjectReference {
  if (!('metadata' in target)) return target;
  const { namespace, name, uid, resourceVersion } = target.metadata;
  return {
    kind: target.kind,
    namespace,
    name,
    uid,
    apiVersion: target.apiVersion,
    resourceVersion,
  };
}
