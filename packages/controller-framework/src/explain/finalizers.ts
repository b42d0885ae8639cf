import { type Kind, resourceName } from '../kinds/kind.js';
import type { Wait } from '../runtime/waits.js';
import type { KubeObject } from '../values/object.js';

/**
 * The finalizers that keep a deleted object. `owners` gives the program's own with their
 * controllers, of which those in `heard` have already said more.
 */
export function finalizerWaits(
  kind: Kind,
  { metadata: { namespace, name, deletionTimestamp, finalizers = [] } }: KubeObject,
  owners: ReadonlyMap<string, string>,
  heard: ReadonlySet<string | undefined>,
): Wait[] {
  if (!deletionTimestamp) return [];
  const since = Date.parse(deletionTimestamp);
  const scope = namespace ? ` -n ${shellWord(namespace)}` : '';
  const edit = `kubectl edit ${shellWord(`${resourceName(kind)}/${name}`)}${scope}`;
  return finalizers.flatMap((finalizer): Wait | [] => {
    const owner = owners.get(finalizer) ?? owners.get(finalizer.replace(/\/.*/, '/'));
    if (owner && heard.has(owner)) return [];
    if (owner)
      return {
        reason: 'FinalizerPending',
        message: `It is deleted, and ${owner} has yet to remove the finalizer ${finalizer}`,
        since,
      };
    return {
      reason: 'ForeignFinalizer',
      message: `It is deleted, and the finalizer ${finalizer} of another controller keeps it`,
      since,
      remedy: `Start or repair the controller that owns ${finalizer}. If that is gone for good, remove the finalizer with: ${edit}`,
      risk: 'Removing a finalizer skips its clean-up, so whatever it guards is left behind',
    };
  });
}

function shellWord(text: string): string {
  return /^[\w./:-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
