import { labelOf } from '@outtree/controller-framework';
import type { ControllerRevision, DaemonSet } from '@outtree/controller-framework/kinds';
import type { PodView } from '../../../views/pods.js';
import {
  dataOf,
  nextRevision,
  type Recording,
  REVISION_LABEL,
  wantedDataOf,
} from '../revisions.js';

export interface History {
  /** Taken from the stored revision, whoever computed it. */
  readonly hash: string;
  readonly collisionCount: number | undefined;
  /** Further revisions of the present template. */
  readonly duplicates: readonly ControllerRevision[];
  /** Lowest number first. */
  readonly old: readonly ControllerRevision[];
}

/** Sorts the set's revisions, lowest number first, by whether they hold its template. */
export function surveyHistory(
  set: DaemonSet,
  all: readonly ControllerRevision[],
): Pick<History, 'duplicates' | 'old'> & Pick<Recording, 'match' | 'number'> {
  const matching = all.filter((revision) => dataOf(revision) === wantedDataOf(set));
  const old = all.filter((revision) => !matching.includes(revision));
  const number = nextRevision(old.at(-1)?.revision);
  return { match: matching.at(-1), number, duplicates: matching.slice(0, -1), old };
}

/** The duplicates, and the oldest revisions over the limit that no pod uses. */
export function beyondHistory(
  { spec }: DaemonSet,
  { old, duplicates }: History,
  pods: readonly PodView[],
): ControllerRevision[] {
  const excess = Math.max(old.length - (spec.revisionHistoryLimit ?? 10), 0);
  const inUse = new Set(pods.map((pod) => labelOf(pod, REVISION_LABEL)));
  return [
    ...duplicates,
    ...old.filter((revision) => !inUse.has(hashOf(revision))).slice(0, excess),
  ];
}

/** The pods that would count as outdated, although their revision holds the present template. */
export function podsOfDuplicates(
  { hash, duplicates }: History,
  pods: readonly PodView[],
): PodView[] {
  const hashes = new Set<string | undefined>(
    duplicates.map(hashOf).filter((each) => each !== hash),
  );
  return pods.filter((pod) => hashes.has(labelOf(pod, REVISION_LABEL)));
}

export function hashOf(revision: ControllerRevision): string {
  return labelOf(revision, REVISION_LABEL) ?? revision.metadata.name;
}
