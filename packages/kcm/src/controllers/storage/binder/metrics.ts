import type { Cache, Metrics } from '@outtree/controller-framework';
import { PersistentVolume, PersistentVolumeClaim } from '@outtree/controller-framework/kinds';
import { MetricFamily } from '../../../metric-family.js';
import { classOf } from './matching.js';

const PLUGINS = {
  hostPath: 'host-path',
  nfs: 'nfs',
  local: 'local-volume',
  iscsi: 'iscsi',
  fc: 'fc',
};

function pluginOf({ spec }: PersistentVolume): string {
  if (spec.csi) return `kubernetes.io/csi:${spec.csi.driver}`;
  const plugin = Object.entries(PLUGINS).find(([field]) => field in spec)?.[1];
  return plugin ? `kubernetes.io/${plugin}` : 'N/A';
}

/** Counts volumes and claims at each scrape. */
export function countBindings(cache: Cache, metrics: Metrics): void {
  const [volumes, claims] = [cache.of(PersistentVolume), cache.of(PersistentVolumeClaim)];
  const ofVolumes = new MetricFamily(metrics, 'pv_collector', ['storage_class']);
  const boundVolumes = ofVolumes.gauge('bound_pv_count', 'The number of bound volumes.');
  const unboundVolumes = ofVolumes.gauge('unbound_pv_count', 'The number of unbound volumes.');
  const allVolumes = ofVolumes.gauge('total_pv_count', 'The number of volumes.', [
    'plugin_name',
    'volume_mode',
  ]);
  const claimLabels = ['namespace', 'storage_class', 'volume_attributes_class'];
  const ofClaims = new MetricFamily(metrics, 'pv_collector', claimLabels);
  const boundClaims = ofClaims.gauge('bound_pvc_count', 'The number of bound claims.');
  const unboundClaims = ofClaims.gauge('unbound_pvc_count', 'The number of unbound claims.');

  metrics.beforeScrape(() => {
    for (const volume of volumes.list()) {
      const counted = volume.status.phase === 'Bound' ? boundVolumes : unboundVolumes;
      counted.inc({ storage_class: classOf(volume) });
      allVolumes.inc({
        plugin_name: pluginOf(volume),
        volume_mode: volume.spec.volumeMode ?? 'Filesystem',
      });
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
