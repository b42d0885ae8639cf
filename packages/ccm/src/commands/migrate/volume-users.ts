// Pure: what must be absent before a PersistentVolume may be replaced.

import type { Node, Pod } from '@outtree/controller-framework/kinds';
import { handleOfUniqueName } from '@outtree/csi-migration';

/** Whether a Pod of the claim's namespace has the claim, and may still run. */
export function needsClaim({ metadata, spec, status }: Pod, claimName: string): boolean {
  if (status.phase === 'Succeeded' || status.phase === 'Failed') return false;
  const claimNames = spec.volumes?.map((each) =>
    each.ephemeral ? `${metadata.name}-${each.name}` : each.persistentVolumeClaim?.claimName,
  );
  return claimNames?.includes(claimName) ?? false;
}

export function holdsDisk({ status }: Node, handle: string | undefined): boolean {
  const names = [status.volumesInUse, status.volumesAttached?.map((each) => each.name)].flat();
  return names.some((name) => name !== undefined && handleOfUniqueName(name) === handle);
}
