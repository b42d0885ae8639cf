import {
  changed,
  type Controller,
  controllerKey,
  defineController,
  flag,
  keyOf,
  reconcile,
  reconcileKeys,
  ReconcileError,
} from '@outtree/controller-framework';
import { Pod } from '@outtree/controller-framework/kinds';
import { ResourceClaim, ResourceClaimTemplate } from '../../../kinds.js';
import { isPodActive, podsIn, type PodView } from '../../../views/pods.js';
import { claimKeysOf, isDone } from '../pod-claims.js';
import { claimMetrics } from './metrics.js';
import { provideClaims, reserveClaims, type Supply } from './provide.js';
import { releaseClaim } from './release.js';
import { podKeysOf } from './reservations.js';

function templateKeysOf({ metadata: { namespace }, spec }: PodView): string[] | undefined {
  return spec.resourceClaims?.flatMap(({ resourceClaimTemplateName: name }) =>
    name ? keyOf({ namespace, name }) : [],
  );
}

export const resourceClaims: Controller = defineController({
  name: 'resourceclaim-controller',
  aliases: ['resource-claim-controller'],
  summary: "Makes pods' ResourceClaims from templates, and frees the devices of pods that ended.",
  serviceAccount: 'resource-claim-controller',
  eventSource: 'resource_claim',
  gates: ['DynamicResourceAllocation'],
  removals: {
    ClaimUnused: 'A ResourceClaim that was made for a pod which has ended.',
  },
  flags: { 'concurrent-resourceclaim-syncs': flag.workers(50, 'pods and ResourceClaims') },
  setup({ cache, flags, gates, metrics }) {
    const [pods, claims] = [podsIn(cache), cache.of(ResourceClaim)];
    const supply: Supply = {
      claims,
      templates: cache.of(ResourceClaimTemplate),
      allowsAdminAccess: gates.enabled('DRAAdminAccess') || !gates.enabled('AdminAccessBehindGate'),
      blocksPod: !gates.enabled('ClaimWithoutBlockOwnerDeletion'),
      countCreate: claimMetrics(metrics, gates, claims),
    };
    const [byClaim, byTemplate] = [pods.index(claimKeysOf), pods.index(templateKeysOf)];
    const byPod = claims.index(podKeysOf);
    const providing = reconcileKeys()
      .named('resource_claim')
      .workers(flags['concurrent-resourceclaim-syncs'])
      .watches(
        pods,
        (pod) => pod.spec.resourceClaims && keyOf(pod),
        (before, after) =>
          after.spec.resourceClaims !== undefined && placementChanged(before, after),
      )
      .watches(claims, (claim) => byClaim.get(keyOf(claim)).map(keyOf))
      .watches(
        claims,
        (claim) => controllerKey(claim, Pod),
        () => false,
      )
      .watches(supply.templates, (template) => byTemplate.get(keyOf(template)).map(keyOf))
      .withKey(async (key, context) => {
        const pod = pods.get(key);
        if (!pod || !isPodActive(pod)) return;
        await provideClaims(pod, supply, context).catch((error: unknown) => {
          if (error instanceof ReconcileError)
            context.events.warning(pod, error.reason, error.message);
          throw error;
        });
        await reserveClaims(pod, supply, context);
      });
    // An earlier leader may have stopped halfway through releasing one of these.
    let foundAtStart = new WeakSet<ResourceClaim>();
    const releasing = reconcile(claims)
      .named('resource_claim_release')
      .workers(flags['concurrent-resourceclaim-syncs'])
      .watches(pods, (pod) => byPod.get(keyOf(pod)).map(keyOf), changed(isDone))
      .onStart(() => {
        foundAtStart = new WeakSet(claims.list());
      })
      .with((claim, context) =>
        releaseClaim(claim, { pods, inherited: foundAtStart.has(claim) }, context),
      );
    return [providing, releasing];
  },
});

const placementChanged = changed(({ spec, status }: PodView) => [
  spec.nodeName,
  status.resourceClaimStatuses,
]);
