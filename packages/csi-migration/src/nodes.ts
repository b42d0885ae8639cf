import { CSI_DRIVER, IN_TREE_PLUGIN, MigrationAnnotations } from './names.js';
import type { CsiNode } from './objects.js';

/**
 * - `migrated`: the kubelet hands in-tree EBS volumes to the CSI driver, which is registered.
 * - `driver-missing`: it hands them over, but the driver is not registered, so they cannot mount.
 * - `in-tree`: it mounts them itself.
 * - `unknown`: there is no CSINode, as for a Node that is new, removed or never ran CSI.
 */
export type NodeMigrationState = 'migrated' | 'driver-missing' | 'in-tree' | 'unknown';

/** How a Node treats in-tree EBS volumes, going by the CSINode of the same name. */
export function nodeMigrationState(csiNode: CsiNode | undefined): NodeMigrationState {
  if (!csiNode) return 'unknown';
  const plugins = csiNode.metadata?.annotations?.[MigrationAnnotations.migratedPlugins] ?? '';
  if (!plugins.split(',').includes(IN_TREE_PLUGIN)) return 'in-tree';
  const hasDriver = csiNode.spec?.drivers?.some(({ name }) => name === CSI_DRIVER);
  return hasDriver ? 'migrated' : 'driver-missing';
}
