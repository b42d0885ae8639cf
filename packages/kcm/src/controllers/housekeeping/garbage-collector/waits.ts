import type { KubeObject, Wait } from '@outtree/controller-framework';
import { counted, timeOf } from '../../../waits.js';

export function foregroundWait({ metadata }: KubeObject, blockers: readonly KubeObject[]): Wait {
  return {
    reason: 'DependentsRemaining',
    message: `It is deleted in the foreground, and goes only after ${counted(blockers.length, 'dependent')}`,
    objects: blockers,
    since: timeOf(metadata.deletionTimestamp),
  };
}
