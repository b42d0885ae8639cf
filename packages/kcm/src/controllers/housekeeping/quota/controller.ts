import {
  changed,
  type Controller,
  defineController,
  discover,
  flag,
  isDeleting,
  type KubeObject,
  keyOf,
  type Queue,
  reconcile,
  requeueAfter,
  resourceName,
  type UpdateFilter,
} from '@outtree/controller-framework';
import {
  PersistentVolumeClaim,
  ResourceClaim,
  ResourceQuota,
  Service,
} from '@outtree/controller-framework/kinds';
import { isPodFinished, podsIn, type PodView } from '../../../views/pods.js';
import {
  DISCOVERY,
  isEvents,
  kindsWith,
  MetadataStores,
  onApiChanges,
  REDISCOVERY_MS,
} from '../served-kinds.js';
import { isDeviceResource } from './others.js';
import { furtherResource, quotaStatus } from './status.js';

/** Deletions come in bursts, and each recount reads a whole namespace. */
const GATHER_MS = 100;

const namesIn = (quota: ResourceQuota): string[] => Object.keys(quota.spec.hard ?? {});
const podChanged = changed<PodView>((pod) => [
  isPodFinished(pod),
  isDeleting(pod),
  pod.spec.activeDeadlineSeconds,
  pod.spec.containers,
  pod.status.containerStatuses?.map(({ resources }) => resources),
]);

export const resourceQuota: Controller = defineController({
  name: 'resourcequota-controller',
  aliases: ['resourcequota'],
  summary:
    "Counts what each ResourceQuota's namespace uses. Admission raises the counts, and only this lowers them.",
  serviceAccount: 'resourcequota-controller',
  flags: {
    'concurrent-resource-quota-syncs': flag.workers(5, 'quotas'),
    'resource-quota-sync-period': flag.duration('5m0s', 'How often every quota is counted afresh.'),
  },
  setup({ cache, flags }) {
    const [quotas, pods, services, claims] = [
      cache.of(ResourceQuota),
      podsIn(cache),
      cache.of(Service),
      cache.of(PersistentVolumeClaim),
    ];
    const byFurtherResource = quotas.index((quota) =>
      namesIn(quota).flatMap((name) => furtherResource(name) ?? []),
    );

    // Admission has counted a new object. A recount then could miss others that it has just admitted.
    const unlessNew =
      <T extends KubeObject>(matters: UpdateFilter<T>) =>
      (before: T | undefined, after: T | undefined, queue: Queue): void => {
        const affected = before ? quotas.inNamespace(before.metadata.namespace ?? '') : [];
        if (affected.length === 0 || (before && after && !matters(before, after))) return;
        for (const quota of affected) queue.add(keyOf(quota), GATHER_MS);
      };
    const counted = new MetadataStores(cache, (_resource, before, after) =>
      unlessNew(() => false)(before, after, recount),
    );

    const recount = reconcile(quotas)
      .named('resourcequota_primary')
      .workers(flags['concurrent-resource-quota-syncs'])
      .resyncEvery(flags['resource-quota-sync-period'])
      .when(changed(({ spec }) => spec))
      .onChange(pods, unlessNew(podChanged))
      .onChange(services, unlessNew(changed<Service>(({ spec }) => [spec.type, spec.ports])))
      .onChange(
        claims,
        unlessNew(changed<PersistentVolumeClaim>(({ spec, status }) => [spec, status])),
      )
      .with(async (quota, { client, clock }) => {
        const { namespace } = quota.metadata;
        const count = (resource: string): number | undefined => {
          const store = counted.all.get(resource)?.store;
          return store?.synced ? store.inNamespace(namespace).length : undefined;
        };
        const countsDevices =
          namesIn(quota).some(isDeviceResource) && counted.all.has(resourceName(ResourceClaim));
        const deviceClaims = countsDevices
          ? await client.list(ResourceClaim, { namespace })
          : undefined;
        const content = {
          pods: () => pods.inNamespace(namespace),
          services: () => services.inNamespace(namespace),
          claims: () => claims.inNamespace(namespace),
          deviceClaims,
          count,
        };
        await client.updateStatus(ResourceQuota, quota, quotaStatus(quota, content, clock.now()));
      });

    const filled = new WeakSet();
    // Only the kinds that some quota counts are followed.
    const follow = onApiChanges(cache)
      .named('resource_quota_controller_resource_changes')
      .workers(1)
      .watches(quotas, () => DISCOVERY, changed(namesIn))
      .withKey(async (_key, { client, signal }) => {
        const discovery =
          byFurtherResource.values().length > 0
            ? await discover(client)
            : { kinds: [], unavailable: [] };
        const served = kindsWith(discovery, 'create', 'list', 'watch', 'delete').filter(
          (kind) =>
            kind.namespaced && !isEvents(kind) && byFurtherResource.count(resourceName(kind)) > 0,
        );
        counted.follow(served, discovery.unavailable);
        await Promise.all(
          [...counted.all].map(async ([resource, open]) => {
            await open.settled(signal);
            if (!open.store.synced || filled.has(open)) return;
            filled.add(open);
            for (const quota of byFurtherResource.get(resource)) recount.add(keyOf(quota));
          }),
        );
        return requeueAfter(REDISCOVERY_MS);
      });
    return [follow, recount];
  },
});
