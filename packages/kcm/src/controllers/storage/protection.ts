import {
  type Client,
  ignoring,
  isDeleting,
  isNotFound,
  type Kind,
  type KubeObject,
  type Whole,
} from '@outtree/controller-framework';
import { needsAttention } from './holds.js';

/** Keeps the finalizer on an object until it is both deleted and unused. */
export async function protect<T extends KubeObject>(
  client: Client,
  kind: Kind<T>,
  object: Whole<T>,
  finalizer: string,
  isInUse: () => boolean | Promise<boolean>,
): Promise<void> {
  if (!needsAttention(object, finalizer)) return;
  if (isDeleting(object) && (await isInUse())) return;
  const others = object.metadata.finalizers?.filter((name) => name !== finalizer) ?? [];
  const finalizers = isDeleting(object) ? others : [...others, finalizer];
  // The stock roles allow `update` but not `patch`.
  await client
    .because(isDeleting(object) ? 'NoLongerInUse' : 'ProtectionMissing')
    .update(kind, { ...object, metadata: { ...object.metadata, finalizers } })
    .catch(ignoring(isNotFound));
}
