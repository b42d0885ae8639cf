import { lookup, Quantity } from '@outtree/controller-framework';
import type {
  PersistentVolumeClaim,
  ResourceClaim,
  ResourceQuota,
  Service,
} from '@outtree/controller-framework/kinds';
import type { PodView } from '../../../views/pods.js';
import { type Amounts, sum } from './amounts.js';
import {
  claimUsage,
  countedResource,
  deviceUsage,
  isClaimResource,
  isDeviceResource,
  isServiceResource,
  serviceUsage,
} from './others.js';
import { isPodResource, podUsage } from './pods.js';
import { isClaimInScope, isPodInScope, scopesOf } from './scopes.js';

/** What one namespace holds. Each part is read only if the quota names it. */
interface Content {
  pods(): readonly PodView[];
  services(): readonly Service[];
  claims(): readonly PersistentVolumeClaim[];
  /** Absent if they are not known. */
  readonly deviceClaims: readonly ResourceClaim[] | undefined;
  count(resource: string): number | undefined;
}

/** The resource that must be followed to know this amount, beside pods, Services and claims. */
export function furtherResource(name: string): string | undefined {
  if (isPodResource(name) || isServiceResource(name) || isClaimResource(name)) return undefined;
  return isDeviceResource(name) ? 'resourceclaims.resource.k8s.io' : countedResource(name);
}

/** An amount that cannot be counted now keeps its value, as unknown is not zero. */
export function quotaStatus(
  quota: ResourceQuota,
  content: Content,
  now: number,
): ResourceQuota['status'] {
  const { hard = {} } = quota.spec;
  const names = Object.keys(hard);
  const scopes = scopesOf(quota);
  const unscoped = scopes.length === 0;
  const meters: [covers: (name: string) => boolean, measure: () => Amounts[] | undefined][] = [
    [
      isPodResource,
      () =>
        content
          .pods()
          .filter((pod) => scopes.every((scope) => isPodInScope(pod, scope)))
          .map((pod) => podUsage(pod, now)),
    ],
    [
      isClaimResource,
      () =>
        content
          .claims()
          .filter((claim) => scopes.every((scope) => isClaimInScope(claim, scope)))
          .map(claimUsage),
    ],
    [isServiceResource, () => (unscoped ? content.services().map(serviceUsage) : [])],
    [isDeviceResource, () => (unscoped ? content.deviceClaims?.map(deviceUsage) : [])],
  ];
  const measured = new Map<string, Quantity>();
  for (const name of names) {
    const count = isDeviceResource(name) ? undefined : content.count(furtherResource(name) ?? '');
    if (count !== undefined) measured.set(name, Quantity.of(unscoped ? count : 0));
  }
  for (const [covers, measure] of meters) {
    const usages = names.some(covers) ? measure() : undefined;
    const total = usages && sum(usages);
    if (total)
      for (const name of names.filter(covers)) measured.set(name, total.get(name) ?? Quantity.zero);
  }
  const used = names.flatMap((name) => {
    const [before, amount] = [lookup(quota.status.used, name), measured.get(name)];
    // The same amount can be written in two ways, which is no reason to write.
    const text =
      !amount || (before !== undefined && Quantity.parse(before).compare(amount) === 0)
        ? before
        : amount.toString();
    return text === undefined ? [] : [[name, text] as const];
  });
  return { hard, used: Object.fromEntries(used) };
}
