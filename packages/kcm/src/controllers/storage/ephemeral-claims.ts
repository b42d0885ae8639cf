import {
  controlledBy,
  controllerOf,
  type Draft,
  isDeleting,
  keyOf,
  type KubeObject,
} from '@outtree/controller-framework';
import type { PersistentVolumeClaim } from '@outtree/controller-framework/kinds';
import { claimNameOf, type PodWithVolumes } from './claims.js';

type NewClaim = Draft<PersistentVolumeClaim> & { readonly metadata: { readonly name: string } };

/** The claims that a pod's ephemeral volumes stand for. */
export function ephemeralClaimsOf(pod: PodWithVolumes): NewClaim[] {
  if (isDeleting(pod)) return [];
  return (pod.spec.volumes ?? []).flatMap((volume) => {
    const template = volume.ephemeral?.volumeClaimTemplate;
    if (!template) return [];
    const metadata = {
      name: claimNameOf(pod, volume) ?? '',
      namespace: pod.metadata.namespace,
      labels: template.metadata?.labels,
      annotations: template.metadata?.annotations,
      ownerReferences: [controlledBy(pod)],
    };
    return { metadata, spec: template.spec };
  });
}

/** What to do about the claim of that name. Another's holds data that the pod must not get. */
export function stepForClaim(
  pod: KubeObject,
  existing: KubeObject | undefined,
): 'create' | 'keep' | 'refuse' {
  if (!existing) return 'create';
  return controllerOf(existing)?.uid === pod.metadata.uid ? 'keep' : 'refuse';
}

export function keyIfEphemeral(pod: PodWithVolumes): string[] {
  return pod.spec.volumes?.some(({ ephemeral }) => ephemeral) ? [keyOf(pod)] : [];
}
