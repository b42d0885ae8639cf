import type { Client, PatchOptions } from '../client/client.js';
import { ignoring, isNotFound } from '../client/errors.js';
import type { Kind } from '../kinds/kind.js';
import type { KindNamed, Target } from '../kinds/named.js';
import { hasFinalizer, type KubeObject } from '../values/object.js';

type Options = Pick<PatchOptions, 'subresource'>;

/**
 * Saves the finalizer, and resolves to the object with its new metadata. Fails with a conflict if
 * the object has changed since it was read, so that nobody else's finalizer is lost.
 */
export async function addFinalizer<T extends KubeObject, Name extends string = string>(
  client: Client,
  kind: Kind & KindNamed<Name>,
  object: T & NoInfer<Target<Name>>,
  finalizer: string,
  options?: Options,
): Promise<T> {
  if (hasFinalizer(object, finalizer)) return object;
  const finalizers = [...(object.metadata.finalizers ?? []), finalizer];
  const { metadata } = await explained(client, 'CleanUpNeeded').patch(
    kind,
    object,
    { metadata: { finalizers } },
    { ...options, ifUnchanged: true },
  );
  return { ...object, metadata };
}

/** Like `addFinalizer`, fails if the object has changed. Succeeds if it is gone. */
export async function removeFinalizer<Name extends string = string>(
  client: Client,
  kind: Kind & KindNamed<Name>,
  object: NoInfer<Target<Name>>,
  finalizer: string | readonly string[],
  options?: Options,
): Promise<void> {
  const names = [finalizer].flat();
  if (!names.some((name) => hasFinalizer(object, name))) return;
  const finalizers = object.metadata.finalizers?.filter((name) => !names.includes(name));
  await explained(client, 'CleanedUp')
    .patch(kind, object, { metadata: { finalizers } }, { ...options, ifUnchanged: true })
    .catch(ignoring(isNotFound));
}

function explained(client: Client, reason: string): Client {
  return client.why ? client : client.because(reason);
}
