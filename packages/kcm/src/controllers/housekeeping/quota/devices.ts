// What ResourceClaims are charged.
import { controllerOf, groupBy, Quantity } from '@outtree/controller-framework';
import type { ResourceClaim } from '../../../kinds.js';
import { isForExtendedResources } from '../../devices/pod-claims.js';
import { type DeviceRequest, requestsIn } from '../../devices/shapes.js';
import { olderFirst } from '../../workloads/family.js';
import { type Amounts, largest, sum } from './amounts.js';
import { DEVICE_CLASS } from './pods.js';

export const DEVICE_CLAIMS = 'resourceclaims.resource.k8s.io';
const BY_DEVICE_CLASS = '.deviceclass.resource.k8s.io/devices';
/** What a request for all of a class's devices is charged: the most that a claim can get. */
const MOST_DEVICES = 32;

/** The extended resource of each DeviceClass that has one, by the class's name. */
export type ExtendedNames = ReadonlyMap<string, string>;

export function isDeviceResource(name: string): boolean {
  return name.endsWith(BY_DEVICE_CLASS);
}

/** Whether a quota with this name has ResourceClaims looked at, and then for all its names. */
export function countsClaims(name: string, extended: ExtendedNames): boolean {
  return (
    isDeviceResource(name) ||
    name === `count/${DEVICE_CLAIMS}` ||
    [...extended.keys()].some((className) => extendedNamesOf(className, extended).includes(name))
  );
}

export function deviceUsage(claim: ResourceClaim): Amounts {
  return new Map([...byClass(claim)].map(([name, count]) => [name + BY_DEVICE_CLASS, count]));
}

/** `paid` is what the claim's pod is charged already, if the claim stands for the pod's requests. */
export function extendedUsage(
  claim: ResourceClaim,
  extended: ExtendedNames,
  paid: Amounts | undefined,
): Amounts {
  const asked = sum(
    [...byClass(claim)].map(
      ([className, count]) =>
        new Map(extendedNamesOf(className, extended).map((name) => [name, count])),
    ),
  );
  return new Map(
    [...asked].flatMap(([name, count]) => {
      const rest = count.units - (paid?.get(name)?.units ?? 0n);
      return rest > 0n ? [[name, Quantity.of(rest)] as const] : [];
    }),
  );
}

/** The claims for extended resources, by the UID of their pod. Anyone can forge one. */
export function extendedClaimsByPod(
  claims: readonly ResourceClaim[],
): Map<string | undefined, ResourceClaim[]> {
  return groupBy(claims.filter(isForExtendedResources), (claim) => controllerOf(claim)?.uid);
}

/** Only one of a pod's claims stands for its requests: that which it names, or else the oldest. */
export function standInAmong(
  claims: readonly ResourceClaim[],
  named: string | undefined,
): ResourceClaim | undefined {
  if (named !== undefined) return claims.find(({ metadata }) => metadata.name === named);
  return claims.toSorted(olderFirst)[0];
}

function extendedNamesOf(className: string, extended: ExtendedNames): string[] {
  return [DEVICE_CLASS + className, extended.get(className) ?? []]
    .flat()
    .map((name) => `requests.${name}`);
}

function byClass({ spec }: ResourceClaim): Amounts {
  const charge = ({ deviceClassName, allocationMode, count = 1 }: DeviceRequest): Amounts =>
    new Map(
      deviceClassName
        ? [[deviceClassName, Quantity.of(allocationMode === 'All' ? MOST_DEVICES : count)]]
        : [],
    );
  return sum(requestsIn(spec).map((alternatives) => largest(alternatives.map(charge))));
}
