import {
  type Context,
  discover,
  groupBy,
  isHeld,
  mapConcurrently,
  messageOf,
  resourceName,
  type ServedKind,
} from '@outtree/controller-framework';
import type { Obstacles } from './conditions.js';
import { kindsToEmpty } from './decide.js';
import { deleteKind } from './delete-kind.js';

const KINDS_AT_ONCE = 8;

/** Deletes all that can be reached in the namespace, and resolves to what is left in the way. */
export async function emptyNamespace(
  context: Context,
  namespace: string,
  isOrdered: boolean,
): Promise<Obstacles> {
  const discovery = await discover(context.client);
  const errors: string[] = [];
  const content: string[] = [];
  const finalizers: (readonly string[])[] = [];
  const clear = async (kind: ServedKind): Promise<void> => {
    try {
      const left = await deleteKind(context, kind, namespace);
      if (left.length > 0) content.push(`${left.length} ${resourceName(kind)}`);
      for (const { metadata } of left) finalizers.push(metadata.finalizers ?? []);
    } catch (error) {
      (isHeld(error) ? content : errors).push(`${resourceName(kind)} (${messageOf(error)})`);
    }
  };

  const { first, rest } = kindsToEmpty(discovery, isOrdered);
  await Promise.all(first.map(clear));
  if (content.length + errors.length === 0) await mapConcurrently(rest, KINDS_AT_ONCE, clear);
  const counted = [...groupBy(finalizers.flat(), String)].map(
    ([name, holders]) => `${name} on ${holders.length}`,
  );
  return { unavailableApis: discovery.unavailable, errors, content, finalizers: counted };
}
