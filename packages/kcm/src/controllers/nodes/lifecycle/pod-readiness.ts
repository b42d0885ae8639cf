import { findCondition } from '@outtree/controller-framework';
import type { NodeView } from '../../../views/nodes.js';
import { isPodReady, type PodView } from '../../../views/pods.js';

/**
 * What this manager knows of a pod since its Node last went unknown. An `owed` pod was ready at
 * that moment. A `settled` one has had its turn, so only a live kubelet can have made it ready.
 */
export type Standing = 'owed' | 'settled' | undefined;

export interface ManagedFields {
  readonly time?: string;
  readonly fieldsV1?: {
    readonly 'f:status'?: {
      readonly 'f:conditions'?: Readonly<Record<string, { readonly 'f:status'?: unknown }>>;
    };
  };
}

/** When the Node went unknown, or `undefined` if it is not. */
export function unknownSince(node: NodeView | undefined): string | undefined {
  const ready = findCondition(node?.status.conditions, 'Ready');
  return ready?.status === 'Unknown' ? (ready.lastTransitionTime ?? '') : undefined;
}

/** A pod is marked not ready once for each time that its Node goes unknown. */
export function stepFor(
  pod: PodView,
  node: NodeView | undefined,
  standing: Standing,
): 'leave' | 'mark' | 'ask-who-wrote' {
  if (unknownSince(node) === undefined || !isPodReady(pod) || standing === 'settled')
    return 'leave';
  return standing === 'owed' ? 'mark' : 'ask-who-wrote';
}

/**
 * Whether whoever made the pod ready has written since its Node went unknown. The condition's own
 * time cannot tell: it is by the kubelet's clock, and a kubelet restores the old one. The API
 * server dates managed fields. The same second counts, as a dead kubelet stopped long before it.
 */
export function hasLiveKubelet(
  managedFields: readonly ManagedFields[],
  node: NodeView | undefined,
): boolean {
  return managedFields.some(
    ({ time = '', fieldsV1 }) =>
      fieldsV1?.['f:status']?.['f:conditions']?.['k:{"type":"Ready"}']?.['f:status'] !==
        undefined && Date.parse(time) >= Date.parse(unknownSince(node) ?? ''),
  );
}
