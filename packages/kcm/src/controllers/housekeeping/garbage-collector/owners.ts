import {
  ApiError,
  type Context,
  groupOf,
  type KubeObject,
  keyOf,
  type OwnerReference,
  resourceName,
} from '@outtree/controller-framework';
import { RecentMap } from '@outtree/controller-framework/component';
import { ownerName, type OwnerState, stateOf } from './decide.js';
import type { OwnerGraph } from './graph.js';

const INVALID_NAMESPACE = 'OwnerRefInvalidNamespace';
const REMEMBERED = 10_000;

/** Asks the API server whether an owner exists. */
export class OwnerVerifier {
  /** By all of a reference, so that one wrong reference to a real UID cannot condemn the right ones. */
  readonly #absent = new RecentMap<string, true>(REMEMBERED);
  readonly #seenRemoved = new RecentMap<string, true>(REMEMBERED);

  readonly noteRemoval = ({ apiVersion, kind, metadata }: KubeObject): void => {
    this.#seenRemoved.set(coordinates({ ...metadata, apiVersion, kind }, metadata.namespace), true);
  };

  /** Resolves to `undefined` for an owner that cannot be looked up, which is not an absent one. */
  async verify(
    graph: OwnerGraph,
    dependent: KubeObject,
    reference: OwnerReference,
    { client, events }: Context,
  ): Promise<OwnerState | undefined> {
    const kind = graph.kindOf(reference);
    const { namespace } = dependent.metadata;
    // When a custom resource goes, its objects go just before the API that could confirm it.
    const removed = [namespace, undefined].some((scope) =>
      this.#seenRemoved.get(coordinates(reference, scope)),
    );
    if (!kind) return removed ? 'absent' : undefined;
    const name = ownerName(dependent, reference, kind);
    if (!name) {
      events.warning(
        dependent,
        INVALID_NAMESPACE,
        `A cluster-scoped object cannot be owned by ${reference.kind} ${reference.name}, so it is never collected; remove the reference`,
      );
      return undefined;
    }
    if (this.#absent.get(coordinates(reference, name.namespace))) return 'absent';

    const owner = await client.get(kind, name).catch((error: unknown) => {
      if (!(removed && error instanceof ApiError && error.code === 404)) throw error;
      return undefined;
    });
    const state = stateOf(reference, owner);
    if (state !== 'absent') return state;
    const sameKind = removed ? undefined : graph.stores.all.get(resourceName(kind))?.store;
    const elsewhere = sameKind
      ?.index(byUid)
      .get(reference.uid)
      .find(({ metadata }) => metadata.namespace !== name.namespace);
    if (elsewhere)
      events.warning(
        dependent,
        INVALID_NAMESPACE,
        `Its owner, ${reference.kind} ${keyOf(elsewhere)}, is in another namespace, and so counts as absent`,
      );
    // Without a UID, the same reference may yet come to name an owner.
    else if (reference.uid) this.#absent.set(coordinates(reference, name.namespace), true);
    return state;
  }
}

function byUid({ metadata }: KubeObject): string {
  return metadata.uid;
}

function coordinates({ apiVersion, kind, name, uid }: OwnerReference, namespace?: string): string {
  return [groupOf(apiVersion), kind, namespace, name, uid].join(' ');
}
