import { matchesSelector, Quantity } from '@outtree/controller-framework';
import type { PersistentVolumeClaim, ResourceQuota } from '@outtree/controller-framework/kinds';
import type { PodView } from '../../../views/pods.js';
import { classesOfClaim } from '../../storage/holds.js';
import type { Rules } from './rules.js';

type Scope = NonNullable<
  NonNullable<ResourceQuota['spec']['scopeSelector']>['matchExpressions']
>[number];

/** An object counts only if it is in all of these. */
export function scopesOf({ spec }: ResourceQuota): Scope[] {
  const scopes: Scope[] = [
    ...(spec.scopes ?? []).map((scopeName) => ({ scopeName, operator: 'Exists' })),
    ...(spec.scopeSelector?.matchExpressions ?? []),
  ];
  // The API server lets a scope be repeated, and each is tried on every pod.
  return [...new Map(scopes.map((scope) => [JSON.stringify(scope), scope])).values()];
}

export function isPodInScope(pod: PodView, scope: Scope, rules: Rules): boolean {
  switch (scope.scopeName) {
    case 'Terminating':
    case 'NotTerminating':
      return (pod.spec.activeDeadlineSeconds !== undefined) === (scope.scopeName === 'Terminating');
    case 'BestEffort':
    case 'NotBestEffort':
      return isBestEffort(pod, rules) === (scope.scopeName === 'BestEffort');
    case 'PriorityClass':
      return meets(scope, pod.spec.priorityClassName);
    case 'CrossNamespacePodAffinity':
      return looksAtOtherNamespaces(pod);
    default:
      return false;
  }
}

export function isClaimInScope(claim: PersistentVolumeClaim, scope: Scope, rules: Rules): boolean {
  const classes = classesOfClaim(claim);
  return (
    rules.attributesClasses &&
    scope.scopeName === 'VolumeAttributesClass' &&
    (classes.length > 0 ? classes : [undefined]).some((name) => meets(scope, name))
  );
}

function meets({ operator, values }: Scope, name: string | undefined): boolean {
  return matchesSelector(
    { matchExpressions: [{ key: 'name', operator, values }] },
    name ? { name } : {},
  );
}

function isBestEffort({ spec }: PodView, { podLevel, ignoresEmptyPodLevel }: Rules): boolean {
  const isEmpty =
    Object.keys({ ...spec.resources?.requests, ...spec.resources?.limits }).length === 0;
  const all =
    podLevel && spec.resources && !(isEmpty && ignoresEmptyPodLevel)
      ? [spec.resources]
      : [...spec.containers, ...(spec.initContainers ?? [])].map(({ resources }) => resources);
  const amounts = all
    .flatMap((resources) => [resources?.requests, resources?.limits])
    .flatMap((side) => [side?.cpu, side?.memory]);
  return amounts.every((amount) => Quantity.parse(amount ?? 0).nanos === 0n);
}

function looksAtOtherNamespaces({ spec: { affinity } }: PodView): boolean {
  return [affinity?.podAffinity, affinity?.podAntiAffinity]
    .flatMap((rules) => [
      ...(rules?.requiredDuringSchedulingIgnoredDuringExecution ?? []),
      ...(rules?.preferredDuringSchedulingIgnoredDuringExecution ?? []).map(
        ({ podAffinityTerm }) => podAffinityTerm,
      ),
    ])
    .some(
      ({ namespaces, namespaceSelector }) =>
        Boolean(namespaces?.length) || namespaceSelector !== undefined,
    );
}
