import {
  changed,
  type Context,
  type Controller,
  defineController,
  discover,
  flag,
  isDeleting,
  isEqual,
  type KubeObject,
  keyOf,
  type Loop,
  reconcile,
  reconcileKeys,
  requeueAfter,
  resourceName,
  type UpdateFilter,
  type Whole,
} from '@outtree/controller-framework';
import { PersistentVolumeClaim, ResourceQuota, Service } from '@outtree/controller-framework/kinds';
import { DeviceClass } from '../../../kinds.js';
import { containerStatusesOf, isPodFinished, podsIn, type PodView } from '../../../views/pods.js';
import {
  DISCOVERY,
  isEvents,
  kindsWith,
  MetadataStores,
  onApiChanges,
  REDISCOVERY_MS,
} from '../served-kinds.js';
import { countsClaims, DEVICE_CLAIMS } from './devices.js';
import { readDevices } from './live-devices.js';
import { rulesOf } from './rules.js';
import { furtherResource, isChargedToClaims, quotaStatus } from './status.js';

/** Deletions come in bursts, and each recount reads a whole namespace. */
const GATHER_MS = 100;

const namesIn = (quota: ResourceQuota): string[] => Object.keys(quota.spec.hard ?? {});
const isUncounted = ({ spec, status }: ResourceQuota): boolean =>
  !isEqual(spec.hard ?? {}, status.hard ?? {});
const podChanged = changed<PodView>((pod) => [
  isPodFinished(pod),
  isDeleting(pod),
  pod.spec.activeDeadlineSeconds,
  pod.spec.containers,
  pod.spec.initContainers,
  pod.spec.resources,
  containerStatusesOf(pod).map(({ resources, allocatedResources }) => [
    resources,
    allocatedResources,
  ]),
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
  setup({ cache, flags, gates }) {
    const rules = rulesOf(gates);
    const [quotas, pods, services, claims] = [
      cache.of(ResourceQuota),
      podsIn(cache),
      cache.of(Service),
      cache.of(PersistentVolumeClaim),
    ];
    const byFurtherResource = quotas.index((quota) =>
      namesIn(quota).flatMap((name) => furtherResource(name, rules) ?? []),
    );

    const classes = rules.extendedClaims ? cache.of(DeviceClass, { ifServed: true }) : undefined;

    const enqueue = (quota: ResourceQuota, delayMs?: number): void =>
      (isUncounted(quota) ? firstCount : recount).add(keyOf(quota), delayMs);
    // Admission has counted a new object. A recount then could miss others that it has just admitted.
    const unlessNew =
      <T extends KubeObject>(matters: UpdateFilter<T>) =>
      (before: T | undefined, after: T | undefined): void => {
        const affected = before ? quotas.inNamespace(before.metadata.namespace ?? '') : [];
        if (affected.length === 0 || (before && after && !matters(before, after))) return;
        for (const quota of affected) enqueue(quota, GATHER_MS);
      };
    const counted = new MetadataStores(cache, (_resource, before, after) =>
      unlessNew(() => false)(before, after),
    );

    const count = async (
      quota: Whole<ResourceQuota>,
      { client, clock }: Context,
    ): Promise<void> => {
      const { namespace } = quota.metadata;
      const extendedNames = new Map(
        classes
          ?.list()
          .flatMap(({ metadata, spec: { extendedResourceName: name } }) =>
            name ? [[metadata.name, name] as const] : [],
          ),
      );
      const names = namesIn(quota);
      const needsClaims =
        names.some((name) => isChargedToClaims(name, rules)) &&
        names.some((name) => countsClaims(name, extendedNames));
      const claimKind = needsClaims ? counted.all.get(DEVICE_CLAIMS)?.store.kind : undefined;
      const content = {
        ...(await readDevices(client, claimKind, namespace)),
        extendedNames,
        pods: () => pods.inNamespace(namespace),
        services: () => services.inNamespace(namespace),
        claims: () => claims.inNamespace(namespace),
        count(resource: string): number | undefined {
          const store = counted.all.get(resource)?.store;
          return store?.synced ? store.inNamespace(namespace).length : undefined;
        },
      };
      // Where DeviceClasses are not served, only pods can hold an extended resource.
      const inForce = { ...rules, extendedClaims: classes?.synced ?? false };
      const status = quotaStatus(quota, content, clock.now(), inForce);
      await client.updateStatus(ResourceQuota, quota, status);
    };

    // Admission goes by the status, so a new or edited quota does not wait behind a round of recounts.
    const firstCount: Loop = reconcileKeys()
      .named('resourcequota_priority')
      .workers(flags['concurrent-resource-quota-syncs'])
      .onChange(quotas, (_before, after, queue) => {
        if (after && isUncounted(after)) queue.add(keyOf(after));
      })
      .withKey((key, context) => {
        const quota = quotas.get(key);
        return quota && count(quota, context);
      });
    const triggered = reconcile(quotas)
      .named('resourcequota_primary')
      .workers(flags['concurrent-resource-quota-syncs'])
      .resyncEvery(flags['resource-quota-sync-period'])
      .when(changed(({ spec }) => spec))
      .onChange(pods, unlessNew(podChanged))
      .onChange(services, unlessNew(changed<Service>(({ spec }) => [spec.type, spec.ports])))
      .onChange(
        claims,
        unlessNew(changed<PersistentVolumeClaim>(({ spec, status }) => [spec, status])),
      );
    if (classes) {
      triggered.onChange(classes, (before, after) => {
        if (before?.spec.extendedResourceName !== after?.spec.extendedResourceName)
          for (const quota of byFurtherResource.get(DEVICE_CLAIMS)) enqueue(quota, GATHER_MS);
      });
    }
    const recount: Loop = triggered.with((quota, context) =>
      isUncounted(quota) ? undefined : count(quota, context),
    );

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
            for (const quota of byFurtherResource.get(resource)) enqueue(quota);
          }),
        );
        return requeueAfter(REDISCOVERY_MS);
      });
    return [follow, firstCount, recount];
  },
});
