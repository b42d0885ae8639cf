import type { KubeObject, Store } from '@outtree/controller-framework';
import { EndpointSlice } from '@outtree/controller-framework/kinds';
import { type Rig, until } from './rig.js';

/** Resolves once there are just so many. */
export type UntilCount = (count: number) => Promise<void>;

/** Keeps the sum of a count over a store's objects, without scanning it. */
export function tally<T extends KubeObject>(
  store: Store<T>,
  count: (object: T) => number,
): () => number {
  let total = store.list().reduce((sum, object) => sum + count(object), 0);
  store.subscribe(
    (before, after) => (total += (after ? count(after) : 0) - (before ? count(before) : 0)),
  );
  return () => total;
}

/** Follows the ready endpoints of all Services, or only those in one zone. */
export async function untilEndpoints(rig: Rig, inZone?: string): Promise<UntilCount> {
  const slices = await rig.follow(EndpointSlice);
  const ready = tally(
    slices,
    ({ endpoints }) =>
      (endpoints as typeof endpoints | null)?.filter(
        ({ conditions, zone }) => conditions?.ready && (inZone ?? zone) === zone,
      ).length ?? 0,
  );
  return (count) => until(slices, () => ready() === count);
}
