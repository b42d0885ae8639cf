import { Quantity } from '@outtree/controller-framework';
import type { PersistentVolumeClaim, Service } from '@outtree/controller-framework/kinds';
import { classOf } from '../../storage/binder/matching.js';
import { storageIn } from '../../storage/claims.js';
import type { Amounts } from './amounts.js';
import type { Rules } from './rules.js';

const BY_STORAGE_CLASS = '.storageclass.storage.k8s.io/';
const OLD_COUNT_NAMES = ['configmaps', 'replicationcontrollers', 'resourcequotas', 'secrets'];

export function isServiceResource(name: string): boolean {
  return ['services', 'count/services', 'services.nodeports', 'services.loadbalancers'].includes(
    name,
  );
}

export function isClaimResource(name: string): boolean {
  return (
    name === 'count/persistentvolumeclaims' ||
    ['persistentvolumeclaims', 'requests.storage'].includes(
      name.split(BY_STORAGE_CLASS).at(-1) ?? '',
    )
  );
}

/** The resource whose objects this name in a quota counts, if it is just a count. */
export function countedResource(name: string): string | undefined {
  return OLD_COUNT_NAMES.includes(name) ? name : /^count\/(.+)/.exec(name)?.[1];
}

export function serviceUsage({
  spec: { type, ports = [], allocateLoadBalancerNodePorts },
}: Service): Amounts {
  const onlyExplicit = type === 'LoadBalancer' && allocateLoadBalancerNodePorts === false;
  const nodePorts =
    type === 'NodePort' || type === 'LoadBalancer'
      ? ports.filter(({ nodePort }) => !onlyExplicit || nodePort).length
      : 0;
  const counts = {
    services: 1,
    'count/services': 1,
    'services.nodeports': nodePorts,
    'services.loadbalancers': Number(type === 'LoadBalancer'),
  };
  return new Map(Object.entries(counts).map(([name, count]) => [name, Quantity.of(count)]));
}

export function claimUsage(claim: PersistentVolumeClaim, rules: Rules): Amounts {
  // A volume that was grown stays charged, even if the claim then asks for less.
  const asked = storageIn(claim.spec.resources?.requests);
  const granted = storageIn(rules.keepsGrownStorage ? claim.status.allocatedResources : undefined);
  const { units, format } = granted.compare(asked) > 0 ? granted : asked;
  const own = [
    ['persistentvolumeclaims', Quantity.of(1)],
    ['requests.storage', Quantity.of(units, format)],
  ] as const;
  const className = classOf(claim);
  const byClass = className
    ? own.map(([name, amount]) => [className + BY_STORAGE_CLASS + name, amount] as const)
    : [];
  return new Map([...own, ...byClass, ['count/persistentvolumeclaims', Quantity.of(1)]]);
}
