import type { ClusterTags } from '../tags.js';
import type { Disk } from './disk.js';

/** Why the volume must not be deleted, with the remedy, if it must not. */
export function reasonToKeep(
  { id, tags, attachments: [held] }: Disk,
  cluster: ClusterTags,
): string | undefined {
  if (!cluster.owns(tags))
    return `volume ${id} lacks the tag ${cluster.key}=owned; add it, or delete the volume yourself`;
  return held && `volume ${id} is attached to ${held.instanceId}; detach it`;
}
