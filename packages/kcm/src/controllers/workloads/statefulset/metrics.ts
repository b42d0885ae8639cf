import type { Metrics, Store } from '@outtree/controller-framework';
import type { StatefulSet } from '@outtree/controller-framework/kinds';
import { MetricFamily } from '../../../metric-family.js';
import { maxUnavailableOf } from './plan.js';

/** Shows how many of each set's pods are unavailable, and how many an update may make so. */
export function reportAvailability(metrics: Metrics, sets: Store<StatefulSet>): void {
  const family = new MetricFamily(metrics, 'statefulset_controller_statefulset', [
    'statefulset_namespace',
    'statefulset_name',
    'pod_management_policy',
  ]);
  const allowed = family.gauge('max_unavailable', 'Pods that an update may take down at once.');
  const unavailable = family.gauge('unavailable_replicas', 'Pods that are missing or unavailable.');
  metrics.beforeScrape(() => {
    for (const set of sets.list()) {
      const { metadata, spec, status } = set;
      const labels = {
        statefulset_namespace: metadata.namespace,
        statefulset_name: metadata.name,
        pod_management_policy: spec.podManagementPolicy,
      };
      allowed.set(labels, maxUnavailableOf(set));
      unavailable.set(labels, Math.max((spec.replicas ?? 1) - (status.availableReplicas ?? 0), 0));
    }
  });
}
