import {
  annotationOf,
  type Context,
  groupBy,
  isDeleting,
  isNamespaceGone,
  keyOf,
  messageOf,
  ReconcileError,
  splitKey,
  type Store,
  type Whole,
} from '@outtree/controller-framework';
import { inVersionOf, ResourceClaim, type ResourceClaimTemplate } from '../../../kinds.js';
import { patchPodStatus } from '../../../pods/status.js';
import type { PodView } from '../../../views/pods.js';
import {
  claimKeyOf,
  claimsOf,
  isReservedFor,
  mayUse,
  type PodClaim,
  recordOf,
} from '../pod-claims.js';
import { asksForAdminAccess, claimFromTemplate, POD_CLAIM_NAME } from './template.js';

const FAILED = 'FailedResourceClaimCreation';

export interface Supply {
  readonly claims: Store<Whole<ResourceClaim>>;
  readonly templates: Store<ResourceClaimTemplate>;
  readonly allowsAdminAccess: boolean;
  /** Whether a pod that is deleted in the foreground waits for its claims. */
  readonly blocksPod: boolean;
  readonly countCreate: (status: 'success' | 'failure', adminAccess: boolean) => void;
}

/** Makes the claims that the pod's templates stand for, and names them in its status. */
export async function provideClaims(pod: PodView, supply: Supply, context: Context): Promise<void> {
  const resourceClaimStatuses = [];
  const owned = groupBy(supply.claims.ownedBy(pod), (claim) => annotationOf(claim, POD_CLAIM_NAME));
  for (const entry of pod.spec.resourceClaims ?? []) {
    if (!(await lacksClaim(pod, entry, supply, context))) continue;
    // A crash may have come between making the claim and recording it.
    const claim = owned.get(entry.name)?.[0] ?? (await createClaim(pod, entry, supply, context));
    resourceClaimStatuses.push({ name: entry.name, resourceClaimName: claim.metadata.name });
  }
  if (resourceClaimStatuses.length > 0)
    await patchPodStatus(context.client, pod, { resourceClaimStatuses });
}

async function lacksClaim(
  pod: PodView,
  entry: PodClaim,
  { claims }: Supply,
  { client }: Context,
): Promise<boolean> {
  if (!entry.resourceClaimTemplateName) return false;
  const key = claimKeyOf(pod, entry);
  // A record without a name says that no claim is needed.
  if (!key) return !recordOf(pod, entry);
  const claim = claims.get(key) ?? (await client.get(ResourceClaim, splitKey(key)));
  return !claim || !mayUse(pod, entry, claim);
}

async function createClaim(
  pod: PodView,
  { name, resourceClaimTemplateName: templateName = '' }: PodClaim,
  { templates, allowsAdminAccess, blocksPod, countCreate }: Supply,
  { client }: Context,
): Promise<ResourceClaim> {
  const refusal = (cause: string, terminal: boolean): ReconcileError =>
    new ReconcileError(FAILED, `Cannot make the claim ${name}: ${cause}`, { terminal });
  const template = templates.get(keyOf({ namespace: pod.metadata.namespace, name: templateName }));
  if (!template) throw refusal(`create the ResourceClaimTemplate ${templateName}`, true);
  const adminAccess = asksForAdminAccess(template.spec.spec);
  if (adminAccess && !allowsAdminAccess)
    throw refusal('it asks for admin access, and the gate DRAAdminAccess is off', true);
  try {
    const claim = await client
      .because('ClaimMissing', pod)
      .create(
        inVersionOf(ResourceClaim, template),
        claimFromTemplate(pod, name, template, blocksPod),
      );
    countCreate('success', adminAccess);
    return claim;
  } catch (error) {
    countCreate('failure', adminAccess);
    throw isNamespaceGone(error) ? error : refusal(messageOf(error), false);
  }
}

/** The scheduler reserves claims for the pods that it places. This does so for the others. */
export async function reserveClaims(
  pod: PodView,
  { claims }: Supply,
  { client }: Context,
): Promise<void> {
  if (!pod.spec.nodeName) return;
  for (const claim of new Set(claimsOf(pod, claims))) {
    // The API server refuses a new consumer of a claim that is being deleted.
    if (!claim.status.allocation || isReservedFor(claim, pod) || isDeleting(claim)) continue;
    const { name, uid } = pod.metadata;
    const reservedFor = [...(claim.status.reservedFor ?? []), { resource: 'pods', name, uid }];
    await client.updateStatus(ResourceClaim, claim, { ...claim.status, reservedFor });
  }
}
