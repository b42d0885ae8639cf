import {
  type Context,
  controlledBy,
  controllerOf,
  type Draft,
  isAlreadyExists,
  isEquivalent,
  type Store,
  stringifyLikeGo,
  type Whole,
} from '@outtree/controller-framework';
import { ReplicaSet } from '@outtree/controller-framework/kinds';
import { revisionHash } from '../hash.js';
import { currentAnnotations, sizingAnnotations, withAnnotations } from './annotations.js';
import { sizeOf } from './limits.js';
import type { Family, Sizes } from './scaling.js';
import { HASH_LABEL, hasTemplateOf, MADE_FROM, madeFromMark } from './template.js';

export type StoredSet = Whole<ReplicaSet>;

const MAX_NAME_LENGTH = 253;

export function draftReplicaSet({ deployment, old }: Family, size: number): Draft<ReplicaSet> {
  const { metadata, spec, status } = deployment;
  const hash = revisionHash(stringifyLikeGo(spec.template), status.collisionCount);
  const labels = { ...spec.template.metadata?.labels, [HASH_LABEL]: hash };
  return {
    metadata: {
      namespace: metadata.namespace,
      name: `${metadata.name.slice(0, MAX_NAME_LENGTH - hash.length - 1)}-${hash}`,
      labels,
      annotations: {
        ...currentAnnotations(deployment, undefined, old),
        ...sizingAnnotations(deployment),
      },
      ownerReferences: [controlledBy(deployment)],
    },
    spec: {
      replicas: size,
      minReadySeconds: spec.minReadySeconds,
      selector: {
        ...spec.selector,
        matchLabels: { ...spec.selector.matchLabels, [HASH_LABEL]: hash },
      },
      template: { ...spec.template, metadata: { ...spec.template.metadata, labels } },
    },
  };
}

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
    created = await client.create(ReplicaSet, draft);
  } catch (error) {
    const namesake = isAlreadyExists(error) ? sets.get({ namespace, name }) : undefined;
    if (!namesake) throw error;
    // Our own set has only just reached the cache, and the next pass finds it.
    const isOwn = controllerOf(namesake)?.uid === deployment.metadata.uid;
    if (isOwn && hasTemplateOf(deployment, namesake)) throw error;
    return 'collision';
  }
  if (size > 0) events.normal(deployment, 'ScalingReplicaSet', describeScaling(name, 0, size));
  // Unmarked, an altered set would pass for a collision, and so would each one made in its place.
  if (!hasTemplateOf(deployment, created)) {
    const annotations = { [MADE_FROM]: madeFromMark(deployment, created) };
    created = await client.patch(ReplicaSet, created, { metadata: { annotations } });
  }
  return { ...created, status: { replicas: 0 } };
}

/** Writes the new sizes, and what the current set takes over from the Deployment. */
export async function updateSets(
  { deployment, current, old }: Family<StoredSet>,
  sizes: Sizes,
  { client, events }: Context,
): Promise<Family<StoredSet>> {
  const save = async (set: StoredSet, edited: StoredSet): Promise<StoredSet> => {
    const replicas = sizes.get(set);
    const wanted =
      replicas === undefined
        ? edited
        : withAnnotations(
            { ...edited, spec: { ...edited.spec, replicas } },
            sizingAnnotations(deployment),
          );
    if (isEquivalent(set, wanted)) return set;
    const saved = await client.update(ReplicaSet, wanted);
    if (sizeOf(wanted) !== sizeOf(set)) {
      const message = describeScaling(set.metadata.name, sizeOf(set), sizeOf(wanted));
      events.normal(deployment, 'ScalingReplicaSet', message);
    }
    return saved;
  };
  const inheriting = (set: StoredSet): StoredSet =>
    withAnnotations(
      { ...set, spec: { ...set.spec, minReadySeconds: deployment.spec.minReadySeconds } },
      currentAnnotations(deployment, set, old),
    );
  const saved = { deployment, current: current && (await save(current, inheriting(current))) };
  const savedOld: StoredSet[] = [];
  for (const set of old) savedOld.push(await save(set, set));
  return { ...saved, old: savedOld };
}

function describeScaling(name: string, from: number, to: number): string {
  return `Resized ReplicaSet ${name} from ${from} to ${to}`;
}
