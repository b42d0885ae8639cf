import {
  type Context,
  type KubeObject,
  type Outcome,
  requeueAfter,
} from '@outtree/controller-framework';

/** An event about a state that lasts. */
export interface Notice {
  readonly type: 'normal' | 'warning';
  readonly target: KubeObject;
  readonly reason: string;
  readonly message: string;
}

/** The API server forgets an event after an hour. */
const REPEAT_MS = 30 * 60_000;

export function normal(target: KubeObject, reason: string, message: string): Notice {
  return { type: 'normal', target, reason, message };
}

export function warning(target: KubeObject, reason: string, message: string): Notice {
  return { type: 'warning', target, reason, message };
}

/** Raises each notice once, and again only to keep it from expiring. */
export class NoticeBoard {
  readonly #raisedAt = new Map<string, ReadonlyMap<string, number>>();

  /** Replaces the notices of this key. Return the result from the reconcile. */
  show(
    key: string,
    notices: readonly Notice[],
    { events, clock }: Pick<Context, 'events' | 'clock'>,
  ): Outcome {
    const earlier = this.#raisedAt.get(key);
    this.#raisedAt.delete(key);
    if (notices.length === 0) return undefined;

    const now = clock.monotonic();
    const current = new Map<string, number>();
    for (const { type, target, reason, message } of notices) {
      const id = `${target.metadata.uid} ${reason} ${message}`;
      const at = current.get(id) ?? earlier?.get(id) ?? -Infinity;
      const isDue = now - at >= REPEAT_MS;
      if (isDue) events[type](target, reason, message);
      current.set(id, isDue ? now : at);
    }
    this.#raisedAt.set(key, current);
    return requeueAfter(Math.min(...new Set(current.values())) + REPEAT_MS - now);
  }
}
