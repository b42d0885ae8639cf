import { findCondition, withCondition } from '@outtree/controller-framework';
import type { Namespace } from '@outtree/controller-framework/kinds';

type Conditions = NonNullable<Namespace['status']['conditions']>;

/** A tenant's finalizers could otherwise make the status too large to store. */
const MOST_CAUSES_NAMED = 100;

/** What stands in the way of a namespace's removal. Each list is empty when nothing does. */
export interface Obstacles {
  readonly unavailableApis: readonly string[];
  readonly errors: readonly string[];
  /** Such as `3 pods`. */
  readonly content: readonly string[];
  /** Such as `example.com/hold on 2`. */
  readonly finalizers: readonly string[];
}

export function isClear(obstacles: Obstacles): boolean {
  return Object.values(obstacles).every((list: readonly string[]) => list.length === 0);
}

export function deletionConditions(
  current: Conditions | undefined,
  obstacles: Obstacles,
  now: number,
): Conditions {
  const rows = [
    [
      'NamespaceDeletionDiscoveryFailure',
      'ResourcesDiscovered',
      'DiscoveryFailed',
      'Repair or delete the APIServices that do not answer',
      obstacles.unavailableApis,
    ],
    // Discovery gives groups and versions apart, so there is nothing to parse.
    ['NamespaceDeletionGroupVersionParsingFailure', 'ParsedGroupVersions', '', '', []],
    [
      'NamespaceDeletionContentFailure',
      'ContentDeleted',
      'ContentDeletionFailed',
      'Cannot delete',
      obstacles.errors,
    ],
    [
      'NamespaceContentRemaining',
      'ContentRemoved',
      'SomeResourcesRemain',
      'Still here',
      obstacles.content,
    ],
    [
      'NamespaceFinalizersRemaining',
      'ContentHasNoFinalizers',
      'SomeFinalizersRemain',
      'Waiting for the owners of these finalizers',
      obstacles.finalizers,
    ],
  ] as const;
  return rows.reduce((conditions, [type, clearReason, blockedReason, heading, causes]) => {
    const blocked = causes.length > 0;
    const reason = blocked ? blockedReason : clearReason;
    const before = findCondition(conditions, type);
    // Our own message is kept current. Another manager's says the same in its words.
    if (before?.reason === reason && !(blocked && before.message?.startsWith(heading)))
      return conditions;
    const message = blocked
      ? `${heading}: ${summaryOf(causes)}`
      : 'Nothing of this sort is in the way';
    return withCondition(
      conditions,
      { type, status: blocked ? 'True' : 'False', reason, message },
      now,
    );
  }, current ?? []);
}

function summaryOf(causes: readonly string[]): string {
  const named = causes.toSorted().slice(0, MOST_CAUSES_NAMED).join(', ');
  const more = causes.length - MOST_CAUSES_NAMED;
  return more > 0 ? `${named} and ${more} more` : named;
}
