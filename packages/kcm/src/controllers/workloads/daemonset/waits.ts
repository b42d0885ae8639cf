import type { Wait } from '@outtree/controller-framework';
import type { DaemonSet } from '@outtree/controller-framework/kinds';
import { onDeleteWait, podWaits } from '../waits.js';
import type { Fleet } from './fleet.js';

export function daemonSetWaits(
  { set, sites }: Fleet,
  status: DaemonSet['status'],
  now: number,
): Wait[] {
  const outdated = status.currentNumberScheduled - (status.updatedNumberScheduled ?? 0);
  if (!status.numberUnavailable && outdated === 0) return [];
  const pods = sites.flatMap((site) => (site.fit === 'run' ? site.pods : []));
  const isHeld = outdated > 0 && set.spec.updateStrategy?.type === 'OnDelete';
  return [
    ...podWaits(pods, set.spec.minReadySeconds, now),
    ...(isHeld ? [onDeleteWait(outdated)] : []),
  ];
}
