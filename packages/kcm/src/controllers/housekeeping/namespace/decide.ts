import {
  ApiError,
  type Discovery,
  type KubeObject,
  resourceName,
  type ServedKind,
} from '@outtree/controller-framework';
import type { Namespace } from '@outtree/controller-framework/kinds';
import { kindsWith } from '../served-kinds.js';
import { isClear, type Obstacles } from './conditions.js';

const FINALIZER = 'kubernetes';
const RECHECK = { minMs: 1000, maxMs: 10_000 };

/** A namesake, made since the cache saw the one with this UID, must keep its content. */
export function mayEmpty<N extends Namespace>(live: N | undefined, uid: string): live is N {
  return live?.metadata.uid === uid && Boolean(live.spec.finalizers?.length);
}

/** If `isOrdered`, pods go first, so that none outlives a NetworkPolicy that confines it. */
export function kindsToEmpty(
  discovery: Discovery,
  isOrdered: boolean,
): Record<'first' | 'rest', ServedKind[]> {
  // The events of that group are the core ones under another name.
  const kinds = kindsWith(discovery, 'delete').filter(
    ({ namespaced, group }) => namespaced && group !== 'events.k8s.io',
  );
  const first = kinds.filter((kind) => isOrdered && resourceName(kind) === 'pods');
  return { first, rest: kinds.filter((kind) => !first.includes(kind)) };
}

/** Also one whose deletion was begun and waits for nothing, as when its server died half way. */
export function needsDelete({ metadata }: KubeObject): boolean {
  const { deletionTimestamp, deletionGracePeriodSeconds, finalizers } = metadata;
  return !deletionTimestamp || !(Boolean(deletionGracePeriodSeconds) || finalizers?.length);
}

/** An aggregated API may give no UID, and leave out the namespace or list another's objects. */
export function targetIn(namespace: string, object: KubeObject): KubeObject {
  return { ...object, metadata: { ...object.metadata, namespace, uid: object.metadata.uid || '' } };
}

/** How an API answers a verb that its discovery names and it does not have. */
export function isUnsupported(error: unknown): boolean {
  return error instanceof ApiError && [404, 405].includes(error.code);
}

interface Ending {
  /** A namespace that goes at once needs no conditions. */
  readonly reports: boolean;
  /** What `spec.finalizers` becomes, if ours is to be removed. */
  readonly finalizers?: readonly string[];
}

/** What follows an attempt to empty the namespace. */
export function endingOf({ metadata, spec }: Namespace, obstacles: Obstacles): Ending {
  if (!isClear(obstacles) || !spec.finalizers?.includes(FINALIZER)) return { reports: true };
  const finalizers = spec.finalizers.filter((finalizer) => finalizer !== FINALIZER);
  return { reports: finalizers.length > 0 || Boolean(metadata.finalizers?.length), finalizers };
}

export function recheckDelayMs(blockedForMs: number): number {
  return Math.min(Math.max(blockedForMs / 2, RECHECK.minMs), RECHECK.maxMs);
}
