import { groupBy, isDeleting, type KubeObject, type Wait } from '@outtree/controller-framework';
import type { Namespace } from '@outtree/controller-framework/kinds';
import { counted, listed, refer, timeOf } from '../../../waits.js';
import { APIService } from '../served-kinds.js';
import type { Obstacles } from './conditions.js';

/** `remaining` has the objects of each kind that is not yet empty. */
export function namespaceWaits(
  { metadata, spec }: Namespace,
  { unavailableApis, errors }: Obstacles,
  remaining: ReadonlyMap<string, readonly KubeObject[]>,
): Wait[] {
  const waits: Wait[] = [
    ...unavailableApis.map((api) => ({
      reason: 'DiscoveryFailed',
      message: `The API ${api} does not answer, and may have objects in this namespace`,
      objects: [refer(APIService, api.split('/').reverse().join('.'))],
    })),
    ...errors.map((error) => ({
      reason: 'ContentDeletionFailed',
      message: `Cannot delete ${error}`,
    })),
    ...[...remaining.keys()]
      .sort()
      .flatMap((resource) => contentWaits(resource, remaining.get(resource) ?? [])),
    ...(spec.finalizers ?? [])
      .filter((finalizer) => finalizer !== 'kubernetes')
      .map((finalizer) => ({
        reason: 'ForeignFinalizer',
        message: `Its spec has the finalizer ${finalizer} of another controller`,
        remedy: `Start or repair the controller that owns ${finalizer}, or remove it through the namespace's finalize subresource`,
        risk: 'Removing a finalizer skips its clean-up, so whatever it guards is left behind',
      })),
  ];
  return waits.map((wait) => ({ ...wait, since: timeOf(metadata.deletionTimestamp) }));
}

/** One for each set of finalizers, so that a rare one is not lost among many objects. */
function contentWaits(resource: string, objects: readonly KubeObject[]): Wait[] {
  const alike = groupBy(objects, ({ metadata }) => listed(metadata.finalizers ?? []));
  return [...alike].map(([finalizers, group]) => ({
    reason: 'ContentRemaining',
    message: `It still holds ${counted(group.length, 'object')} of ${resource}${finalizers && `, with the finalizers ${finalizers}`}`,
    objects: group,
    // Whatever else they wait for, the deletion comes first.
    isFinal: !group.some(isDeleting),
  }));
}
