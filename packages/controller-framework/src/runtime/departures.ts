import type { Store } from '../cache/store.js';
import type { KubeObject } from '../values/object.js';
import type { Context } from './context.js';
import type { KeyLoopBuilder } from './key-loop-builder.js';
import type { Loop } from './loop.js';

/**
 * Finishes a loop with work on the last state of each object that goes and has a key. That state is
 * only in memory, so a restart forgets what was left to do.
 */
export function afterDeletion<T extends KubeObject>(
  loop: KeyLoopBuilder,
  store: Store<T>,
  keyFor: (object: T) => string | undefined,
  work: (object: T, context: Context) => Promise<void>,
): Loop {
  const deleted = new Map<string, T>();
  return loop
    .onChange(store, (before, after, queue) => {
      const key = before && !after ? keyFor(before) : undefined;
      if (!before || !key) return;
      deleted.set(key, before);
      queue.add(key);
    })
    .withKey(async (key, context) => {
      const object = deleted.get(key);
      if (object) await work(object, context);
      // Another of that key may have gone meanwhile.
      if (deleted.get(key) === object) deleted.delete(key);
    });
}
