import type { Client, Store } from '@outtree/controller-framework';
import { type ControllerRevision, DaemonSet, Pod } from '@outtree/controller-framework/kinds';
import type { PodView } from '../../../views/pods.js';
import { claimRevisions, recordRevision } from '../revision-writes.js';
import { REVISION_LABEL } from '../revisions.js';
import { hashOf, type History, podsOfDuplicates, surveyHistory } from './history.js';

export async function recordHistory(
  client: Client,
  revisions: Store<ControllerRevision>,
  set: DaemonSet,
): Promise<History> {
  const all = await claimRevisions(client, revisions, DaemonSet, set);
  const { match, number, duplicates, old } = surveyHistory(set, all);
  const recording = { owner: set, match, number, hashLabel: REVISION_LABEL };
  const { revision, collisionCount } = await recordRevision(client, revisions, recording);
  return { hash: hashOf(revision), collisionCount, duplicates, old };
}

/** Moves the pods of duplicates to the revision that stays, and tells whether there were any. */
export async function relabelPods(
  client: Client,
  history: History,
  pods: readonly PodView[],
): Promise<boolean> {
  const moved = podsOfDuplicates(history, pods);
  for (const pod of moved)
    await client
      .because('DuplicateRevision')
      .patch(Pod, pod, { metadata: { labels: { [REVISION_LABEL]: history.hash } } });
  return moved.length > 0;
}
