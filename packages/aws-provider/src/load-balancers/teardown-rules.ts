// Pure: what stops or limits the removal of a Service's resources.

import type { CloudService } from '@outtree/cloud-provider-api';
import type { Instance } from '../instances/instance.js';
import { ServiceAnnotations } from './model/annotations.js';
import type { ModelContext } from './model/common.js';
import { VISIBLE_WITHIN_MS } from './recent-edits.js';

const RETRY_MS = { first: 5000, most: 5 * 60_000 };

/** AWS frees most groups within a minute, but one that something else uses may stay for good. */
export function waitBeforeRetry(earlierWaits: number): number {
  return Math.min(RETRY_MS.most, RETRY_MS.first * 2 ** earlierWaits);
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
