import type { Why } from '../client/writes.js';
import type { KubeObject } from '../values/object.js';

/** What keeps a reconcile from finishing its work, in the form of a reason. */
export interface Wait extends Pick<Why, 'reason' | 'objects'> {
  /** A sentence without its full stop, such as `2 of 3 pods are not ready`. */
  readonly message: string;
  /** The one object that waits, where a key stands for several. */
  readonly about?: KubeObject;
  /** Its `objects` are named, and not asked in turn what they wait for. */
  readonly isFinal?: boolean;
  /** When it began, in milliseconds since 1970, if an object tells. */
  readonly since?: number;
  /** What would end it, and what doing that may cost. */
  readonly remedy?: string;
  readonly risk?: string;
}

/** Says what this reconcile waits for. It changes nothing of when the key runs again. */
export function waitsFor(
  context: { readonly onWait?: (wait: Wait) => void },
  waits: Wait | readonly Wait[],
): void {
  for (const wait of [waits].flat()) context.onWait?.(wait);
}
