// Pure: what stops or limits the removal of a Service's resources.

import type { CloudService } from '@outtree/cloud-provider-api';
import type { Instance } from '../instances/instance.js';
import { ServiceAnnotations } from './model/annotations.js';
import type { ModelContext } from './model/common.js';

/** How long a change may take to show in lists. */
export const VISIBLE_WITHIN_MS = 30_000;

/** AWS would refuse to delete the NLB, so its rules must stay too. */
export function hasDeletionProtection(attributes: ReadonlyMap<unknown, unknown>): boolean {
  return attributes.get('deletion_protection.enabled') === 'true';
}

/** The groups that a person has named, which stay even if they look like the Service's own. */
export function namedGroups(
  service: CloudService,
  { config }: ModelContext,
): (string | undefined)[] {
  const annotations = new ServiceAnnotations(service);
  return [
    ...annotations.list('security-groups'),
    ...annotations.list('extra-security-groups'),
    config.elbSecurityGroup,
  ];
}

/** Of the resources that no list has shown, those that may yet appear and so be left behind. */
export function yetToAppear(unseen: ReadonlyMap<string, number>, now: number): string[] {
  return [...unseen].filter(([, at]) => now - at < VISIBLE_WITHIN_MS).map(([name]) => name);
}

/** Only an instance's sole group can be a node group without the cluster tag. */
export function soleGroups(instances: readonly (Instance | undefined)[]): Set<string> {
  return new Set(
    instances.flatMap((found) => (found?.groupIds.length === 1 ? found.groupIds : [])),
  );
}
