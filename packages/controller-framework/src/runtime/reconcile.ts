import type { Store } from '../cache/store.js';
import { isEqual } from '../values/compare.js';
import type { KubeObject } from '../values/object.js';
import type { Context } from './context.js';
import { KeyLoopBuilder, type UpdateFilter } from './key-loop-builder.js';
import { LoopBuilder } from './loop-builder.js';
import type { Loop } from './loop.js';
import { requeueAfter } from './outcome.js';

/** Begins a loop that runs for each object of the store: at the start, and when it changes. */
export function reconcile<T extends KubeObject>(store: Store<T>): LoopBuilder<T> {
  return new LoopBuilder(store);
}

/** Begins a loop whose keys come only from its triggers and from this list. */
export function reconcileKeys(...initialKeys: string[]): KeyLoopBuilder {
  return new KeyLoopBuilder().onStart((queue) => {
    for (const key of initialKeys) queue.add(key);
  });
}

/** A loop that runs at the start, and then `periodMs` after each pass. */
export function every(
  name: string,
  periodMs: number,
  pass: (context: Context) => void | Promise<void>,
): Loop {
  return reconcileKeys(name)
    .named(name)
    .backoff({ initialMs: Math.min(periodMs, 1000), maxMs: periodMs })
    .withKey(async (_key, context) => {
      await pass(context);
      return requeueAfter(periodMs);
    });
}

/** A filter for `when`, `owns` and `watches`: passes updates that change what `pick` returns. */
export function changed<T>(pick: (object: T) => unknown): UpdateFilter<T> {
  return (before, after) => !isEqual(pick(before), pick(after));
}

/**
 * Passes the updates that raise `metadata.generation`, as one of the spec does. For a kind that has
 * no generation, such as a ConfigMap, it passes none.
 */
export const generationChanged: UpdateFilter<KubeObject> = changed(
  ({ metadata }) => metadata.generation,
);
/** Passes the updates that change a label. */
export const labelsChanged: UpdateFilter<KubeObject> = changed(({ metadata }) => metadata.labels);
