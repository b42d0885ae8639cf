import {
  annotationOf,
  type FeatureGates,
  type Metrics,
  type Store,
} from '@outtree/controller-framework';
import type { ResourceClaim } from '../../../kinds.js';
import { MetricFamily } from '../../../metric-family.js';
import { isForExtendedResources } from '../pod-claims.js';
import type { Supply } from './provide.js';
import { asksForAdminAccess, POD_CLAIM_NAME } from './template.js';

function sourceOf(claim: ResourceClaim): string {
  if (isForExtendedResources(claim)) return 'extended_resource';
  return annotationOf(claim, POD_CLAIM_NAME) ? 'resource_claim_template' : '';
}

/** Counts the claims at each scrape, and returns what counts an attempt to make one. */
export function claimMetrics(
  metrics: Metrics,
  gates: FeatureGates,
  claims: Store<ResourceClaim>,
): Supply['countCreate'] {
  const isRenamed = gates.enabled('ClaimMetricsRenamed');
  const hasSource = gates.enabled('ClaimMetricSource');
  const prefix = isRenamed ? 'dynamic_resource_allocation' : 'resourceclaim_controller';
  const family = new MetricFamily(metrics, prefix);
  const existing = family.gauge('resource_claims', 'ResourceClaims.', [
    'allocated',
    'admin_access',
    'source',
  ]);
  metrics.beforeScrape(() => {
    for (const claim of claims.list()) {
      existing.inc({
        allocated: String(claim.status.allocation !== undefined),
        admin_access: String(asksForAdminAccess(claim.spec)),
        ...(hasSource && { source: sourceOf(claim) }),
      });
    }
  });
  const owner = isRenamed ? { owner_api_group: '', owner_api_kind: 'Pod' } : {};
  const creates = family.counter(
    isRenamed ? 'resourceclaim_creates_total' : 'creates_total',
    'Attempts to make a ResourceClaim from a template.',
    ['status', 'admin_access', ...Object.keys(owner)],
  );
  return (status, adminAccess) =>
    creates.inc({ status, admin_access: String(adminAccess), ...owner });
}
