import { keyOf } from '../values/object.js';
import type { LoopSettings } from './loop.js';
import { controllerKey } from './ownership.js';

const CAPACITY = 500;

/**
 * Notes whose object or children change while the loop does not run, since the last leader is
 * likeliest to have left those undone. The function that it returns stops that, and gives the keys
 * with the latest first. It calls no trigger, because a trigger may keep state.
 */
export function noteRecentKeys({ primary, triggers }: LoopSettings): () => string[] {
  if (!primary) return () => [];
  let recent = new Set<string>();
  const subscriptions = triggers.map(({ store }) =>
    store.subscribe((before, after) => {
      const object = after ?? before;
      const key =
        object && (store === primary ? keyOf(object) : controllerKey(object, primary.kind));
      if (key === undefined) return;
      recent.delete(key);
      recent.add(key);
      if (recent.size > 2 * CAPACITY) recent = new Set([...recent].slice(-CAPACITY));
    }),
  );
  return () => {
    for (const cancel of subscriptions) cancel();
    return [...recent].reverse().filter((key) => primary.get(key));
  };
}
