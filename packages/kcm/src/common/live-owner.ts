import { type Client, isDeleting, type Kind, type KubeObject } from '@outtree/controller-framework';

/**
 * Whether the API server still has this very object with this spec. Ask before deleting on its
 * behalf. If not, the cache is behind, and will queue the object again as it catches up.
 */
export async function isStillCurrent(
  client: Client,
  kind: Kind,
  cached: KubeObject,
): Promise<boolean> {
  const live = await client.get(kind, cached.metadata);
  return (
    live?.metadata.uid === cached.metadata.uid &&
    live.metadata.generation === cached.metadata.generation &&
    !isDeleting(live)
  );
}

/** Stricter, for work that also rests on the status: whether nothing has written the object since. */
export async function isUnchanged(
  client: Client,
  kind: Kind,
  cached: KubeObject,
): Promise<boolean> {
  const live = await client.get(kind, cached.metadata);
  return live?.metadata.resourceVersion === cached.metadata.resourceVersion;
}
