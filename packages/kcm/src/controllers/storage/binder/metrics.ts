import type { Cache, Metrics } from '@outtree/controller-framework';
import { PersistentVolume, PersistentVolumeClaim } from '@outtree/controller-framework/kinds';
import { MetricFamily } from '../../../metric-family.js';
import { classOf } from './matching.js';

/** Counts volumes and claims at each scrape. */
export function countBindings(cache: Cache, metrics: Metrics): void {
  const [volumes, claims] = [cache.of(PersistentVolume), cache.of(PersistentVolumeClaim)];
  const ofVolumes = new MetricFamily(metrics, 'pv_collector', ['storage_class']);
  const boundVolumes = ofVolumes.gauge('bound_pv_count', 'The number of bound volumes.');
  const unboundVolumes = ofVolumes.gauge('unbound_pv_count', 'The number of unbound volumes.');
  const claimLabels = ['namespace', 'storage_class', 'volume_attributes_class'];
  const ofClaims = new MetricFamily(metrics, 'pv_collector', claimLabels);
  const boundClaims = ofClaims.gauge('bound_pvc_count', 'The number of bound claims.');
  const unboundClaims = ofClaims.gauge('unbound_pvc_count', 'The number of unbound claims.');

  metrics.beforeScrape(() => {
    for (const volume of volumes.list()) {
      const counted = volume.status.phase === 'Bound' ? boundVolumes : unboundVolumes;
      counted.inc({ storage_class: classOf(volume) });
    }
    for (const claim of claims.list()) {
      const isBound = claim.status.phase === 'Bound';
      (isBound ? boundClaims : unboundClaims).inc({
        namespace: claim.metadata.namespace,
        storage_class: classOf(claim),
        volume_attributes_class: claim.spec.volumeAttributesClassName ?? '',
      });
    }
  });
}
