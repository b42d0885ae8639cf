import { controlledBy, type Draft } from '@outtree/controller-framework';
import type { ResourceClaim, ResourceClaimTemplate } from '../../../kinds.js';
import type { PodView } from '../../../views/pods.js';
import { requestsIn } from '../shapes.js';

export const POD_CLAIM_NAME = 'resource.kubernetes.io/pod-claim-name';
const LONGEST_PREFIX = 57;

/** Both names are cut in proportion, so that a long pod name does not hide the entry's. */
export function claimPrefix(podName: string, entryName: string): string {
  const full = `${podName}-${entryName}-`;
  if (full.length <= LONGEST_PREFIX) return full;
  return [podName, entryName]
    .map((name) => name.slice(0, Math.floor((name.length * LONGEST_PREFIX) / full.length)))
    .map((part) => part.replace(/\.$/, ''))
    .join('-');
}

export function claimFromTemplate(
  pod: PodView,
  entryName: string,
  { spec: { metadata, spec } }: ResourceClaimTemplate,
  blocksPod: boolean,
): Draft<ResourceClaim> {
  return {
    metadata: {
      namespace: pod.metadata.namespace,
      generateName: claimPrefix(pod.metadata.name, entryName),
      labels: metadata?.labels,
      annotations: { ...metadata?.annotations, [POD_CLAIM_NAME]: entryName },
      ownerReferences: [{ ...controlledBy(pod), blockOwnerDeletion: blocksPod || undefined }],
    },
    spec,
  };
}

export function asksForAdminAccess(spec: ResourceClaim['spec']): boolean {
  return requestsIn(spec)
    .flat()
    .some(({ adminAccess }) => adminAccess);
}
