import {
  type Client,
  ignoring,
  isAlreadyExists,
  type Kind,
  type Store,
} from '@outtree/controller-framework';
import { ControllerRevision } from '@outtree/controller-framework/kinds';
import { failCreating } from '../../create-failure.js';
import { claim } from './family.js';
import { lowestFirst, placeFor, type Recording, type Revised } from './revisions.js';

/** The owner's revisions, lowest number first. */
export async function claimRevisions(
  client: Client,
  revisions: Store<ControllerRevision>,
  ownerKind: Kind,
  owner: Revised,
): Promise<ControllerRevision[]> {
  return (await claim(client, ownerKind, owner, revisions)).sort(lowestFirst);
}

interface Recorded {
  readonly revision: ControllerRevision;
  readonly collisionCount: number | undefined;
}

/** Makes a revision of the owner's template the newest one, by renumbering or by creating it. */
export async function recordRevision(
  client: Client,
  revisions: Store<ControllerRevision>,
  recording: Recording,
): Promise<Recorded> {
  const { owner, match, number } = recording;
  if (match) {
    // An update would send `data` in other bytes, and it is immutable.
    const revision =
      match.revision >= number
        ? match
        : await client
            .because('TemplateRestored', owner)
            .patch(ControllerRevision, match, { revision: number });
    return { revision, collisionCount: owner.status.collisionCount };
  }
  const uncached = new Map<string, ControllerRevision>();
  for (;;) {
    const { draft, twin, collisionCount } = placeFor(
      recording,
      (name) => uncached.get(name.name) ?? revisions.get(name),
    );
    if (twin) return { revision: twin, collisionCount };
    const { name } = draft.metadata;
    const created = await client
      .because('NewTemplate', owner)
      .create(ControllerRevision, draft)
      .catch(ignoring(isAlreadyExists))
      .catch((cause: unknown) => failCreating(`ControllerRevision ${name}`, cause));
    if (created) return { revision: created, collisionCount };
    const namesake = await client.get(ControllerRevision, draft.metadata);
    if (!namesake) throw new Error(`ControllerRevision ${name} was deleted just now`);
    uncached.set(name, namesake);
  }
}

export async function pruneRevisions(
  client: Client,
  owner: Revised,
  revisions: readonly ControllerRevision[],
): Promise<void> {
  for (const revision of revisions)
    await client.because('HistoryLimit', owner).delete(ControllerRevision, revision);
}
