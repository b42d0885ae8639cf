import type { Orphan } from '@outtree/cloud-provider-api';

export function keyOf({ resource, id }: Orphan): string {
  return `${resource} ${id}`;
}

/**
 * Those of the chosen that are still orphans. While one load balancer stays, so must the rules and
 * groups that it may depend on, and `neededBy` then names the ones that stay.
 */
export function removals<T extends Orphan>(
  found: readonly T[],
  chosen: readonly Orphan[],
): { orphan: T; neededBy: string[] }[] {
  const keys = new Set(chosen.map(keyOf));
  const spared = found
    .filter(isBalancer)
    .map(keyOf)
    .filter((key) => !keys.has(key));
  return found
    .filter((orphan) => keys.has(keyOf(orphan)))
    .map((orphan) => ({ orphan, neededBy: isBalancer(orphan) ? [] : spared }));
}

function isBalancer({ resource }: Orphan): boolean {
  return resource.endsWith('load balancer');
}
