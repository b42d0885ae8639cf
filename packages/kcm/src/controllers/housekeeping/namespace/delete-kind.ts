import {
  type Context,
  ignoring,
  isHeld,
  type KubeObject,
  mapConcurrently,
  type ServedKind,
} from '@outtree/controller-framework';
import { isUnsupported, needsDelete, targetIn } from './decide.js';

const OBJECTS_AT_ONCE = 16;
/** A server that is starting, or has yet to learn of a kind, answers 404 too. */
const SECOND_LOOK_MS = 2000;

/** Deletes one kind's objects in the namespace, and resolves to those that remain. */
export async function deleteKind(
  context: Context,
  kind: ServedKind,
  namespace: string,
): Promise<KubeObject[]> {
  const { client } = context;
  const objects = await listIfPossible(context, kind, namespace);
  if (!objects) {
    await deleteTogether(context, kind, namespace);
    return [];
  }
  const standing = objects.filter(needsDelete);
  if (standing.length === 0) return objects;

  const errors: unknown[] = [];
  const deleted = await mapConcurrently(standing, OBJECTS_AT_ONCE, (object) =>
    client
      .because('NamespaceDeleted')
      .delete(kind, targetIn(namespace, object), { propagationPolicy: 'Background' })
      .catch((error: unknown) => void errors.push(error)),
  );
  // Deleting the collection would count as one removal, and so slip past the limit.
  if (errors.some(isHeld)) throw errors.find(isHeld);
  const left = await client.listMetadata(kind, { namespace });
  if (deleted.every(Boolean) || !left.some(needsDelete)) return left;
  // Some APIs list what they cannot delete by name.
  if (await deleteTogether(context, kind, namespace))
    return client.listMetadata(kind, { namespace });
  if (errors.length > 0) throw errors[0];
  return left;
}

/** Resolves to nothing if the API has no list, and so never can show what it holds. */
async function listIfPossible(
  { client, clock, signal }: Context,
  kind: ServedKind,
  namespace: string,
): Promise<KubeObject[] | undefined> {
  if (!kind.verbs.includes('list')) return undefined;
  const list = (): Promise<KubeObject[] | undefined> =>
    client.listMetadata(kind, { namespace }).catch(ignoring(isUnsupported));
  return (await list()) ?? clock.sleep(SECOND_LOOK_MS, signal).then(list);
}

/** Resolves to whether the API can. */
async function deleteTogether(
  { client }: Context,
  kind: ServedKind,
  namespace: string,
): Promise<boolean | undefined> {
  return (
    kind.verbs.includes('deletecollection') &&
    client
      .because('NamespaceDeleted')
      .deleteCollection(kind, namespace)
      .then(() => true, ignoring(isUnsupported))
  );
}
