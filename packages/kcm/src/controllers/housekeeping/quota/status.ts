import { lookup, Quantity } from '@outtree/controller-framework';
import type {
  PersistentVolumeClaim,
  ResourceQuota,
  Service,
} from '@outtree/controller-framework/kinds';
import type { ResourceClaim } from '../../../kinds.js';
import type { PodView } from '../../../views/pods.js';
import { type Amounts, sum } from './amounts.js';
import {
  countsClaims,
  DEVICE_CLAIMS,
  deviceUsage,
  extendedClaimsByPod,
  type ExtendedNames,
  extendedUsage,
  isDeviceResource,
  standInAmong,
} from './devices.js';
import {
  claimUsage,
  countedResource,
  isClaimResource,
  isServiceResource,
  serviceUsage,
} from './others.js';
import { isExtendedResource, isPodResource, podUsage } from './pods.js';
import type { Rules } from './rules.js';
import { isClaimInScope, isPodInScope, scopesOf } from './scopes.js';

/** What one namespace holds. Each part is read only if the quota names it. */
interface Content {
  pods(): readonly PodView[];
  services(): readonly Service[];
  claims(): readonly PersistentVolumeClaim[];
  /** Absent if they are not known. */
  readonly deviceClaims: readonly ResourceClaim[] | undefined;
  readonly extendedNames: ExtendedNames;
  /** By a pod's UID, the claim that its status names for its extended resources. */
  readonly namedClaims: ReadonlyMap<string, string | undefined>;
  count(resource: string): number | undefined;
}

/** The resource that must be followed to know this amount, beside pods, Services and claims. */
export function furtherResource(name: string, rules: Rules): string | undefined {
  if (isChargedToClaims(name, rules)) return DEVICE_CLAIMS;
  if (isPodResource(name, rules) || isServiceResource(name) || isClaimResource(name))
    return undefined;
  return countedResource(name);
}

export function isChargedToClaims(name: string, rules: Rules): boolean {
  return isDeviceResource(name) || (rules.extendedClaims && isExtendedResource(name, rules));
}

/** An amount that cannot be counted now keeps its value, as unknown is not zero. */
export function quotaStatus(
  quota: ResourceQuota,
  content: Content,
  now: number,
  rules: Rules,
): ResourceQuota['status'] {
  const { hard = {} } = quota.spec;
  const names = Object.keys(hard);
  const scopes = scopesOf(quota);
  const unscoped = scopes.length === 0;
  const meters: [covers: (name: string) => boolean, measure: () => Amounts[] | undefined][] = [
    [
      (name) => isPodResource(name, rules),
      () =>
        content
          .pods()
          .filter((pod) => scopes.every((scope) => isPodInScope(pod, scope, rules)))
          .map((pod) => podUsage(pod, now, rules)),
    ],
    [
      isClaimResource,
      () =>
        content
          .claims()
          .filter((claim) => scopes.every((scope) => isClaimInScope(claim, scope, rules)))
          .map((claim) => claimUsage(claim, rules)),
    ],
    [isServiceResource, () => (unscoped ? content.services().map(serviceUsage) : [])],
    [
      (name) => isChargedToClaims(name, rules),
      () =>
        unscoped && names.some((name) => countsClaims(name, content.extendedNames))
          ? deviceClaimUsages(content, now, rules)
          : [],
    ],
  ];
  const readings = meters
    .filter(([covers]) => names.some(covers))
    .map(([covers, measure]) => {
      const usages = measure();
      return { covers, total: usages && sum(usages) };
    });
  const amountOf = (name: string): Quantity | undefined => {
    const totals = readings.filter(({ covers }) => covers(name)).map(({ total }) => total);
    // Pods and ResourceClaims share an extended resource, which is known only if both are.
    if (!totals.every((total) => total !== undefined)) return undefined;
    if (totals.length > 0)
      return totals.reduce(
        (all, total) => all.plus(total.get(name) ?? Quantity.zero),
        Quantity.zero,
      );
    const count = content.count(countedResource(name) ?? '');
    return count === undefined ? undefined : Quantity.of(unscoped ? count : 0);
  };
  const used = names.flatMap((name) => {
    const [before, amount] = [lookup(quota.status.used, name), amountOf(name)];
    // The same amount can be written in two ways, which is no reason to write.
    const text =
      !amount || (before !== undefined && Quantity.parse(before).compare(amount) === 0)
        ? before
        : amount.toString();
    return text === undefined ? [] : [[name, text] as const];
  });
  return { hard, used: Object.fromEntries(used) };
}

function deviceClaimUsages(content: Content, now: number, rules: Rules): Amounts[] | undefined {
  const { deviceClaims: claims, extendedNames, namedClaims } = content;
  if (!claims || !rules.extendedClaims) return claims?.map(deviceUsage);
  const byPod = extendedClaimsByPod(claims);
  const paid = new Map(
    content.pods().flatMap((pod) => {
      const { uid } = pod.metadata;
      const claim = standInAmong(byPod.get(uid) ?? [], namedClaims.get(uid));
      return claim ? [[claim, podUsage(pod, now, rules)] as const] : [];
    }),
  );
  return claims.flatMap((claim) => [
    deviceUsage(claim),
    extendedUsage(claim, extendedNames, paid.get(claim)),
  ]);
}
