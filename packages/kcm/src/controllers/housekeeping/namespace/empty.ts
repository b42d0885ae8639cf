import {
  type Client,
  discover,
  groupBy,
  isDeleting,
  type KubeObject,
  mapConcurrently,
  messageOf,
  resourceName,
  type ServedKind,
} from '@outtree/controller-framework';
import type { Obstacles } from './conditions.js';
import { kindsToEmpty } from './decide.js';

const KINDS_AT_ONCE = 8;
const OBJECTS_AT_ONCE = 16;

/** Deletes all that can be reached in the namespace, and resolves to what is left in the way. */
export async function emptyNamespace(client: Client, namespace: string): Promise<Obstacles> {
  const discovery = await discover(client);
  const errors: string[] = [];
  const content: string[] = [];
  const finalizers: (readonly string[])[] = [];
  const clear = async (kind: ServedKind): Promise<void> => {
    try {
      const left = await deleteAll(client, kind, namespace);
      if (left.length > 0) content.push(`${left.length} ${resourceName(kind)}`);
      for (const { metadata } of left) finalizers.push(metadata.finalizers ?? []);
    } catch (error) {
      errors.push(`${resourceName(kind)} (${messageOf(error)})`);
    }
  };

  const { first, rest } = kindsToEmpty(discovery);
  await Promise.all(first.map(clear));
  if (content.length + errors.length === 0) await mapConcurrently(rest, KINDS_AT_ONCE, clear);
  const counted = [...groupBy(finalizers.flat(), String)].map(
    ([name, holders]) => `${name} on ${holders.length}`,
  );
  return { unavailableApis: discovery.unavailable, errors, content, finalizers: counted };
}

/** Resolves to the objects that remain. */
async function deleteAll(
  client: Client,
  kind: ServedKind,
  namespace: string,
): Promise<KubeObject[]> {
  const objects = await client.listMetadata(kind, { namespace });
  const standing = objects.filter((object) => !isDeleting(object));
  if (standing.length === 0) return objects;
  const errors: unknown[] = [];
  await mapConcurrently(standing, OBJECTS_AT_ONCE, (object) =>
    client
      .delete(kind, object, { propagationPolicy: 'Background' })
      .catch((error: unknown) => errors.push(error)),
  );
  if (errors.length > 0) throw errors[0];
  return client.listMetadata(kind, { namespace });
}
