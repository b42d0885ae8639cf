import { isDeepStrictEqual } from 'node:util';
import {
  Annotations,
  type CloudService,
  type CloudWarning,
  type Ingress,
  InvalidRequestError,
  type LoadBalancers,
} from '@outtree/cloud-provider-api';
import { type Account, readInventory, Resources } from './files.js';
import { findMachine, providerIdOf } from './machines.js';

export interface LoadBalancer {
  readonly listeners: readonly { protocol: string; port: number; nodePort: number }[];
  /** Who may connect. If it is empty, everyone may. */
  readonly sourceRanges: readonly string[];
  /** kube-proxy answers here only on the Nodes that have a pod of the Service. */
  readonly healthCheckPort: number | null;
  readonly backends: readonly string[];
}

export function loadBalancers(account: Account, domain: string): LoadBalancers {
  const balancers = new Resources(account, 'load-balancer', loses);
  const ingressOf = ({ metadata }: CloudService): Ingress[] => [
    { hostname: `${metadata.uid}.${domain}` },
  ];

  return {
    async get(service, call) {
      return (await balancers.get(service.metadata.uid, call)) && ingressOf(service);
    },
    async ensure(service, nodes, call) {
      const settings = settingsOf(service);
      const inventory = await readInventory(account.inventoryPath, call);
      const backends = nodes.flatMap(
        (node) => findMachine(inventory, providerIdOf(node))?.ip ?? [],
      );
      await balancers.set(service.metadata.uid, { ...settings, backends: backends.sort() }, call);
      return { ingress: ingressOf(service), unapplied: unappliedOf(service) };
    },
    delete: (service, call) => balancers.set(service.metadata.uid, undefined, call),
  };
}

function settingsOf({ metadata, spec = {} }: CloudService): Omit<LoadBalancer, 'backends'> {
  const listeners = (spec.ports ?? []).flatMap(({ protocol = 'TCP', port, nodePort }) =>
    nodePort ? { protocol, port, nodePort } : [],
  );
  if (listeners.length === 0) throw new InvalidRequestError('give the Service a node port');
  const ranges = spec.loadBalancerSourceRanges?.length
    ? spec.loadBalancerSourceRanges
    : (metadata.annotations?.[Annotations.loadBalancerSourceRanges] ?? '').split(',');
  return {
    listeners,
    sourceRanges: ranges.map((range) => range.trim()).filter(Boolean),
    healthCheckPort: spec.healthCheckNodePort ?? null,
  };
}

/** What this cloud cannot do must be said, and not left out in silence. */
function unappliedOf({ spec = {} }: CloudService): CloudWarning[] {
  return Object.entries({
    ipFamilies: spec.ipFamilies?.includes('IPv6'),
    loadBalancerIP: spec.loadBalancerIP,
    sessionAffinity: spec.sessionAffinity === 'ClientIP',
  })
    .filter(([, isAskedFor]) => isAskedFor)
    .map(([field]) => ({
      reason: 'UnsupportedSetting',
      message: `the file cloud ignores spec.${field}; remove it`,
    }));
}

function loses(before: LoadBalancer, after: LoadBalancer): boolean {
  const kept = [...after.listeners, ...after.backends];
  return [...before.listeners, ...before.backends].some(
    (part) => !kept.some((each) => isDeepStrictEqual(each, part)),
  );
}
