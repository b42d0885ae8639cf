import {
  type Client,
  type Context,
  ignoring,
  isConflict,
  isNotFound,
  type KubeObject,
  type OwnerReference,
  removeFinalizer,
} from '@outtree/controller-framework';
import { idOf, isGuardedByVersion, ownerId } from './decide.js';
import type { Item } from './graph.js';

/** An aggregated API may give no UID. */
export function asTarget(object: KubeObject): KubeObject {
  return { ...object, metadata: { ...object.metadata, uid: object.metadata.uid || '' } };
}

export function relink(
  { kind, object }: Item,
  ownerReferences: readonly OwnerReference[],
  client: Client,
): Promise<KubeObject | undefined> {
  return client
    .patch(kind, asTarget(object), { metadata: { ownerReferences } }, { ifUnchanged: true })
    .then(asTarget, ignoring(isNotFound));
}

/** Takes one owner off a dependent. */
export function disown(dependent: Item, owner: KubeObject, context: Context): Promise<void> {
  return onLatest(dependent, context, async (object) => {
    const others = object.metadata.ownerReferences?.filter((each) => ownerId(each) !== idOf(owner));
    if (others)
      await relink({ ...dependent, object }, others, context.client.because('Orphaned', owner));
  });
}

export function release(owner: Item, finalizer: string, context: Context): Promise<void> {
  return onLatest(owner, context, (object) =>
    removeFinalizer(
      context.client.because('NoDependentsLeft'),
      owner.kind,
      asTarget(object),
      finalizer,
    ),
  );
}

/** Acts on the cached object or, if that may be out of date, the live one: a watch can stall. */
export async function onLatest<T>(
  { kind, object }: Item,
  { client }: Context,
  act: (object: KubeObject) => Promise<T>,
): Promise<T | undefined> {
  try {
    if (isGuardedByVersion(object)) return await act(object);
  } catch (error) {
    if (!isConflict(error)) throw error;
  }
  const live = await client.get(kind, object.metadata);
  return live && idOf(live) === idOf(object) ? act(live) : undefined;
}
