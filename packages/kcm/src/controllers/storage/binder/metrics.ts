import type { Cache, Metrics } from '@outtree/controller-framework';
import { PersistentVolume, PersistentVolumeClaim } from '@outtree/controller-framework/kinds';
import { classOf } from './matching.js';

/** Counts volumes and claims at each scrape. */
export function countBindings(cache: Cache, metrics: Metrics): void {
  const [volumes, claims] = [cache.of(PersistentVolume), cache.of(PersistentVolumeClaim)];
  const gauge = (state: string, what: 'pv' | 'pvc'): ReturnType<Metrics['gauge']> =>
    metrics.gauge<string>({
      name: `pv_collector_${state}_${what}_count`,
      help: `The number of ${state} ${what === 'pv' ? 'volumes' : 'claims'}.`,
      labelNames:
        what === 'pv'
          ? ['storage_class']
          : ['namespace', 'storage_class', 'volume_attributes_class'],
    });
  const [boundVolumes, unboundVolumes] = [gauge('bound', 'pv'), gauge('unbound', 'pv')];
  const [boundClaims, unboundClaims] = [gauge('bound', 'pvc'), gauge('unbound', 'pvc')];

  metrics.beforeScrape(() => {
    for (const each of [boundVolumes, unboundVolumes, boundClaims, unboundClaims]) each.reset();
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
