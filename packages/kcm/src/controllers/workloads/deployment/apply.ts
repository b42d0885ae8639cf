import {
  type Context,
  isAlreadyExists,
  isEquivalent,
  type Store,
  type Whole,
} from '@outtree/controller-framework';
import { ReplicaSet } from '@outtree/controller-framework/kinds';
import { sizeOf } from './limits.js';
import { collides, draftReplicaSet, wantedSet } from './replica-sets.js';
import type { Family, Sizes } from './scaling.js';
import { hasTemplateOf, MADE_FROM, madeFromMark } from './template.js';

export type StoredSet = Whole<ReplicaSet>;

/** Resolves to `collision` if the name belongs to a set of another owner or template. */
export async function createCurrent(
  family: Family,
  size: number,
  { sets, context: { client, events } }: { sets: Store<StoredSet>; context: Context },
): Promise<StoredSet | 'collision'> {
  const { deployment } = family;
  const draft = draftReplicaSet(family, size);
  const { namespace, name = '' } = draft.metadata;
  let created: StoredSet;
  try {
    created = await client.because('NewTemplate', deployment).create(ReplicaSet, draft);
  } catch (error) {
    const namesake = isAlreadyExists(error) ? sets.get({ namespace, name }) : undefined;
    // Our own set may have only just reached the cache, and the next pass finds it.
    if (!namesake || !collides(deployment, namesake)) throw error;
    return 'collision';
  }
  if (size > 0) events.normal(deployment, 'ScalingReplicaSet', describeScaling(name, 0, size));
  // Unmarked, an altered set would pass for a collision, and so would each one made in its place.
  if (!hasTemplateOf(deployment, created)) {
    const annotations = { [MADE_FROM]: madeFromMark(deployment, created) };
    created = await client
      .because('TemplateAltered', deployment)
      .patch(ReplicaSet, created, { metadata: { annotations } });
  }
  return { ...created, status: { replicas: 0 } };
}

/** Writes the new sizes, and what the current set takes over from the Deployment. */
export async function updateSets(
  family: Family<StoredSet>,
  sizes: Sizes,
  { client, events }: Context,
): Promise<Family<StoredSet>> {
  const { deployment, current, old } = family;
  const save = async (set: StoredSet): Promise<StoredSet> => {
    const wanted = wantedSet(family, set, sizes.get(set));
    if (isEquivalent(set, wanted)) return set;
    const resizes = sizeOf(wanted) !== sizeOf(set);
    const reason = resizes ? 'Resized' : 'DeploymentChanged';
    const saved = await client.because(reason, deployment).update(ReplicaSet, wanted);
    if (resizes) {
      const message = describeScaling(set.metadata.name, sizeOf(set), sizeOf(wanted));
      events.normal(deployment, 'ScalingReplicaSet', message);
    }
    return saved;
  };
  const savedCurrent = current && (await save(current));
  const savedOld: StoredSet[] = [];
  for (const set of old) savedOld.push(await save(set));
  return { deployment, current: savedCurrent, old: savedOld };
}

function describeScaling(name: string, from: number, to: number): string {
  return `Resized ReplicaSet ${name} from ${from} to ${to}`;
}
