import { RecentMap } from '../support/recent-map.js';
import { keyOf } from '../values/object.js';
import type { LoopSettings } from './loop.js';
import { controllerKey } from './ownership.js';

const CAPACITY = 1000;

/**
 * Notes whose object or children change while the loop does not run, since the last leader is
 * likeliest to have left those undone. The function that it returns stops that, and gives the keys
 * with the latest first. It calls no trigger, because a trigger may keep state.
 */
export function noteRecentKeys({ primary, triggers }: LoopSettings): () => string[] {
  if (!primary) return () => [];
  const recent = new RecentMap<string, true>(CAPACITY);
  const subscriptions = triggers.map(({ store }) =>
    store.subscribe((before, after) => {
      const object = after ?? before;
      const key =
        object && (store === primary ? keyOf(object) : controllerKey(object, primary.kind));
      if (key === undefined) return;
      recent.delete(key);
      recent.set(key, true);
    }),
  );
  return () => {
    for (const cancel of subscriptions) cancel();
    return recent
      .keys()
      .reverse()
      .filter((key) => primary.get(key));
  };
}
