import {
  changed,
  type Controller,
  controllerKey,
  defineController,
  keyOf,
  type Metrics,
  reconcile,
  reconcileKeys,
  ReconcileError,
  type Store,
} from '@outtree/controller-framework';
import { Pod, ResourceClaim, ResourceClaimTemplate } from '@outtree/controller-framework/kinds';
import { MetricFamily } from '../../../metric-family.js';
import { isPodActive, podsIn, type PodView } from '../../../views/pods.js';
import { claimKeysOf, isDone } from '../pod-claims.js';
import { provideClaims, reserveClaims, type Supply } from './provide.js';
import { releaseClaim } from './release.js';
import { podKeysOf } from './reservations.js';
import { asksForAdminAccess } from './template.js';

const WORKERS = 50;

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
  setup({ cache, gates, metrics }) {
    const [pods, claims] = [podsIn(cache), cache.of(ResourceClaim)];
    const supply: Supply = {
      claims,
      templates: cache.of(ResourceClaimTemplate),
      allowsAdminAccess: gates.enabled('DRAAdminAccess'),
      countCreate: claimMetrics(metrics, claims),
    };
    const [byClaim, byTemplate] = [pods.index(claimKeysOf), pods.index(templateKeysOf)];
    const byPod = claims.index(podKeysOf);
    const providing = reconcileKeys()
      .named('resource_claim')
      .workers(WORKERS)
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
      .workers(WORKERS)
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

function claimMetrics(metrics: Metrics, claims: Store<ResourceClaim>): Supply['countCreate'] {
  const family = new MetricFamily(metrics, 'resourceclaim_controller');
  const existing = family.gauge('resource_claims', 'ResourceClaims.', [
    'allocated',
    'admin_access',
  ]);
  metrics.beforeScrape(() => {
    for (const { spec, status } of claims.list()) {
      const allocated = String(status.allocation !== undefined);
      existing.inc({ allocated, admin_access: String(asksForAdminAccess(spec)) });
    }
  });
  const creates = family.counter(
    'creates_total',
    'Attempts to make a ResourceClaim from a template.',
    ['status', 'admin_access'],
  );
  return (status, adminAccess) => creates.inc({ status, admin_access: String(adminAccess) });
}
