import type { ControllerRevision, StatefulSet } from '@outtree/controller-framework/kinds';
import { dataOf, revisionData, templateIn, templateInData, wantedDataOf } from '../revisions.js';
import { revisionOf } from './identity.js';
import type { Snapshot } from './plan.js';
import { withDefaults } from './template-defaults.js';

/** The revision that holds the set's template. `history` has the lowest number first. */
export function findUpdateRevision(
  set: StatefulSet,
  history: readonly ControllerRevision[],
  comparesMeaning: boolean,
): ControllerRevision | undefined {
  const wanted = wantedDataOf(set);
  const exact = history.findLast((revision) => dataOf(revision) === wanted);
  const latest = history.at(-1);
  if (exact || !latest || !comparesMeaning) return exact;
  // Another release wrote the same template in other bytes or with fewer defaults. Its pods stay.
  const stored = revisionData(withDefaults(templateIn(latest)));
  return stored === revisionData(templateInData(wanted)) ? latest : undefined;
}

/** The oldest of the revisions that nothing uses, as far as they exceed the limit. */
export function beyondHistory(
  { set, pods, current, update }: Snapshot,
  history: readonly ControllerRevision[],
): ControllerRevision[] {
  const inUse = new Set([current, update, ...pods.map(revisionOf)]);
  const unused = history.filter(({ metadata }) => !inUse.has(metadata.name));
  const limit = set.spec.revisionHistoryLimit ?? 10;
  return limit < 0 ? [] : unused.slice(0, Math.max(unused.length - limit, 0));
}
