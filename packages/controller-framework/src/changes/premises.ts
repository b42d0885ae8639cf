import type { Premise } from '../client/writes.js';
import type { Kind } from '../kinds/kind.js';
import type { KindNamed, Target } from '../kinds/named.js';
import { isDeleting } from '../values/object.js';

/**
 * The API server still has this very object, with this spec, and is not deleting it. For a kind
 * that has no generation, a change of content goes unnoticed.
 */
export function stillCurrent<Name extends string = string>(
  kind: Kind & KindNamed<Name>,
  { metadata }: NoInfer<Target<Name>>,
): Premise {
  return async (reader) => {
    const live = await reader.get(kind, metadata);
    return (
      live?.metadata.uid === metadata.uid &&
      live.metadata.generation === metadata.generation &&
      !isDeleting(live)
    );
  };
}

/** Nothing has written the object since it was read, not even its status. */
export function stillUnchanged<Name extends string = string>(
  kind: Kind & KindNamed<Name>,
  { metadata }: NoInfer<Target<Name>>,
): Premise {
  return async (reader) =>
    (await reader.get(kind, metadata))?.metadata.resourceVersion === metadata.resourceVersion;
}
