import {
  type Context,
  ignoring,
  isConflict,
  isEqual,
  isNotFound,
  type KubeObject,
  type OwnerReference,
  removeFinalizer,
} from '@outtree/controller-framework';
import { idOf, ownerId } from './decide.js';
import type { Item } from './graph.js';

/** An aggregated API may give no UID. */
export function asTarget(object: KubeObject): KubeObject {
  return { ...object, metadata: { ...object.metadata, uid: object.metadata.uid || '' } };
}

/** Without a version, no write could fail for an object that was adopted since it was cached. */
export async function mayBeCurrent({ kind, object }: Item, { client }: Context): Promise<boolean> {
  const { resourceVersion, ownerReferences } = object.metadata;
  if (resourceVersion) return true;
  const live = await client.get(kind, object.metadata);
  return isEqual(live?.metadata.ownerReferences, ownerReferences);
}

export function relink(
  { kind, object }: Item,
  ownerReferences: readonly OwnerReference[],
  { client }: Context,
): Promise<KubeObject | undefined> {
  return client
    .patch(kind, asTarget(object), { metadata: { ownerReferences } }, { ifUnchanged: true })
    .catch(ignoring(isNotFound));
}

/** Takes one owner off a dependent. */
export function disown(dependent: Item, owner: string, context: Context): Promise<void> {
  return onLatest(dependent, context, async (object) => {
    const others = object.metadata.ownerReferences?.filter((each) => ownerId(each) !== owner);
    if (others) await relink({ ...dependent, object }, others, context);
  });
}

export function release(owner: Item, finalizer: string, context: Context): Promise<void> {
  return onLatest(owner, context, (object) =>
    removeFinalizer(context.client, owner.kind, asTarget(object), finalizer),
  );
}

/** Writes to the cached object or, if that is out of date, the live one: its watch may be stalled. */
async function onLatest(
  { kind, object }: Item,
  { client }: Context,
  write: (object: KubeObject) => Promise<void>,
): Promise<void> {
  try {
    if (object.metadata.resourceVersion) return await write(object);
  } catch (error) {
    if (!isConflict(error)) throw error;
  }
  const live = await client.get(kind, object.metadata);
  if (live && idOf(live) === idOf(object)) await write(live);
}
