import { groupBy, isEqual } from '@outtree/controller-framework';
import { canonicalUniqueName } from '@outtree/csi-migration';
import { remembering } from '../../../views/remembering.js';
import type { NodeView } from '../../../views/nodes.js';

/** For each disk, the names, in-tree or CSI, under which a Node has it. */
type NamesByDisk = ReadonlyMap<string, readonly string[]>;

/** What a Node's status says of its disks. Each disk's reconcile reads it, so it is grouped once. */
export function listsOf(node: NodeView | undefined): Record<'attached' | 'inUse', NamesByDisk> {
  return grouped(node?.status ?? {});
}

const grouped = remembering(({ volumesAttached = [], volumesInUse = [] }: NodeView['status']) => ({
  attached: groupBy(
    volumesAttached.map(({ name }) => name),
    canonicalUniqueName,
  ),
  inUse: groupBy(volumesInUse, canonicalUniqueName),
}));

/** The disks of which the two versions of a Node say different things. */
export function relistedDisks(before: NodeView | undefined, after: NodeView | undefined): string[] {
  return (['attached', 'inUse'] as const).flatMap((list) => {
    const [was, is] = [listsOf(before)[list], listsOf(after)[list]];
    return [...was.keys(), ...is.keys()].filter((disk) => !isEqual(was.get(disk), is.get(disk)));
  });
}
