import { type Client, labelOf, type Store } from '@outtree/controller-framework';
import { ControllerRevision, DaemonSet, Pod } from '@outtree/controller-framework/kinds';
import type { PodView } from '../../../views/pods.js';
import {
  claimRevisions,
  dataOf,
  recordRevision,
  REVISION_LABEL,
  wantedDataOf,
} from '../revisions.js';

interface History {
  /** Taken from the stored revision, whoever computed it. */
  readonly hash: string;
  readonly collisionCount: number | undefined;
  /** Further revisions of the present template. */
  readonly duplicates: readonly ControllerRevision[];
  /** Lowest number first. */
  readonly old: readonly ControllerRevision[];
}

export async function recordHistory(
  client: Client,
  revisions: Store<ControllerRevision>,
  set: DaemonSet,
): Promise<History> {
  const all = await claimRevisions(client, revisions, DaemonSet, set);
  const matching = all.filter((revision) => dataOf(revision) === wantedDataOf(set));
  const old = all.filter((revision) => !matching.includes(revision));
  const { revision, collisionCount } = await recordRevision(client, revisions, {
    owner: set,
    match: matching.at(-1),
    number: (old.at(-1)?.revision ?? 0) + 1,
    hashLabel: REVISION_LABEL,
  });
  return { hash: hashOf(revision), collisionCount, duplicates: matching.slice(0, -1), old };
}

/** The duplicates, and the oldest revisions over the limit that no pod uses. */
export function beyondHistory(
  { spec }: DaemonSet,
  { old, duplicates }: History,
  pods: readonly PodView[],
): ControllerRevision[] {
  const excess = old.length - (spec.revisionHistoryLimit ?? 10);
  if (excess <= 0) return [...duplicates];
  const inUse = new Set(pods.map((pod) => labelOf(pod, REVISION_LABEL)));
  return [
    ...duplicates,
    ...old.filter((revision) => !inUse.has(hashOf(revision))).slice(0, excess),
  ];
}

/** Moves the pods of duplicates to the revision that stays, so that they do not count as outdated. */
export async function relabelPods(
  client: Client,
  { hash, duplicates }: History,
  pods: readonly PodView[],
): Promise<boolean> {
  const hashes = new Set<string | undefined>(
    duplicates.map(hashOf).filter((each) => each !== hash),
  );
  const moved = pods.filter((pod) => hashes.has(labelOf(pod, REVISION_LABEL)));
  for (const pod of moved)
    await client.patch(Pod, pod, { metadata: { labels: { [REVISION_LABEL]: hash } } });
  return moved.length > 0;
}

function hashOf(revision: ControllerRevision): string {
  return labelOf(revision, REVISION_LABEL) ?? revision.metadata.name;
}
