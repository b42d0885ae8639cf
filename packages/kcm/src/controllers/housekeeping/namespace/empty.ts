import {
  type Context,
  discover,
  groupBy,
  isHeld,
  type KubeObject,
  mapConcurrently,
  messageOf,
  resourceName,
  type ServedKind,
  waitsFor,
} from '@outtree/controller-framework';
import type { Namespace } from '@outtree/controller-framework/kinds';
import type { Obstacles } from './conditions.js';
import { kindsToEmpty } from './decide.js';
import { deleteKind } from './delete-kind.js';
import { namespaceWaits } from './waits.js';

const KINDS_AT_ONCE = 8;

/** Deletes all that can be reached in the namespace, and resolves to what is left in the way. */
export async function emptyNamespace(
  context: Context,
  namespace: Namespace,
  isOrdered: boolean,
): Promise<Obstacles> {
  const discovery = await discover(context.client);
  const errors: string[] = [];
  const content: string[] = [];
  const remaining = new Map<string, KubeObject[]>();
  const clear = async (kind: ServedKind): Promise<void> => {
    try {
      const left = await deleteKind(context, kind, namespace.metadata.name);
      if (left.length > 0) content.push(`${left.length} ${resourceName(kind)}`);
      remaining.set(resourceName(kind), left);
    } catch (error) {
      (isHeld(error) ? content : errors).push(`${resourceName(kind)} (${messageOf(error)})`);
    }
  };

  const { first, rest } = kindsToEmpty(discovery, isOrdered);
  await Promise.all(first.map(clear));
  if (content.length + errors.length === 0) await mapConcurrently(rest, KINDS_AT_ONCE, clear);
  const finalizers = [...remaining.values()]
    .flat()
    .flatMap(({ metadata }) => metadata.finalizers ?? []);
  const counted = [...groupBy(finalizers, String)].map(
    ([name, holders]) => `${name} on ${holders.length}`,
  );
  const obstacles = {
    unavailableApis: discovery.unavailable,
    errors,
    content,
    finalizers: counted,
  };
  waitsFor(context, namespaceWaits(namespace, obstacles, remaining));
  return obstacles;
}
