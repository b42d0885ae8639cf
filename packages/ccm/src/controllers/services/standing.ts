// Pure: what a Service is to one of the managers that share a cluster.

import type { CloudService, CloudWarning } from '@outtree/cloud-provider-api';
import { hasFinalizer, isDeleting } from '@outtree/controller-framework';
import type { Service } from '@outtree/controller-framework/kinds';
import { classOf, finalizerOf, managerFinalizers } from './class.js';

export interface Scope {
  readonly className: string;
  /** The provider's own say. */
  readonly serves: (service: CloudService) => boolean;
}

export type Standing =
  /** `wanted` gets its load balancer, and `unwanted` loses it. */
  | { readonly is: 'wanted' | 'unwanted' }
  /** It has no class, and the provider leaves it to another controller. */
  | { readonly is: 'delegated' }
  /** It is of our class, so no one else will serve it, and we cannot. */
  | {
      readonly is: 'blocked';
      readonly problem: CloudWarning;
      readonly cause: string;
      readonly remedy: string;
    }
  /** `foreign` is another manager's, with its conditions. `plain` is no one's. */
  | { readonly is: 'foreign' | 'plain' };

export function scopeOf(className: string, provider?: Partial<Pick<Scope, 'serves'>>): Scope {
  return { className, serves: (service) => provider?.serves?.(service) ?? true };
}

/** `isKnownOwner` says that we made a load balancer for it, whatever its finalizers say now. */
export function standingOf(service: Service, scope: Scope, isKnownOwner = false): Standing {
  const { className, serves } = scope;
  const isBalanced = service.spec.type === 'LoadBalancer';
  const asks = isBalanced && !isDeleting(service);
  const isOurClass = classOf(service) === className;
  if (asks && isOurClass) return standingInClass(service, scope);

  // Managers name a load balancer after the Service's UID, and the one for no class may adopt ours
  // at any moment, even without its finalizer. Ours stays, for what that manager does not know of.
  if (asks && !classOf(service) && serves(service)) return { is: 'foreign' };
  if (isKnownOwner || hasFinalizer(service, finalizerOf(className))) return { is: 'unwanted' };
  const isForeign = (isBalanced && !isOurClass) || managerFinalizers(service).length > 0;
  return { is: isForeign ? 'foreign' : 'plain' };
}

function standingInClass(service: Service, scope: Scope): Standing {
  const { className, serves } = scope;
  // Without a class we wait for no one, as upstream does not.
  if (!className) return { is: serves(service) ? 'wanted' : 'delegated' };
  if (!serves(service)) return notServed(service, scope);
  const earlier = managerFinalizers(service).find((name) => name !== finalizerOf(className));
  if (!earlier) return { is: 'wanted' };
  return blocked(
    'AwaitingOtherManager',
    `No load balancer is made or updated while the Service has the finalizer ${earlier}, whose manager would delete it`,
    'if the finalizer stays, check that its manager runs, and set the type to ClusterIP until it is gone',
  );
}

function notServed(service: Service, { className, serves }: Scope): Standing {
  const servesWith = (annotations: Record<string, string>): boolean =>
    serves({ ...service, metadata: { ...service.metadata, annotations } });
  const culprit =
    servesWith({}) &&
    Object.entries(service.metadata.annotations ?? {}).find(
      ([key, value]) => !servesWith({ [key]: value }),
    );
  const cause = culprit
    ? `The annotation ${culprit[0]} is ${JSON.stringify(culprit[1].slice(0, 50))}, which leaves`
    : 'The cloud provider leaves';
  return blocked(
    'LoadBalancerNotServed',
    `${cause} the Service to another controller, but its class is ${className}, so no load balancer is made or updated`,
    "remove the annotation, or give the Service that controller's class",
  );
}

function blocked(reason: string, cause: string, remedy: string): Standing {
  return { is: 'blocked', problem: { reason, message: `${cause}; ${remedy}` }, cause, remedy };
}

/** Whether some manager, of whatever class, may have a load balancer for the Service. */
export function mayOwnLoadBalancer(service: Service): boolean {
  return service.spec.type === 'LoadBalancer' || managerFinalizers(service).length > 0;
}
