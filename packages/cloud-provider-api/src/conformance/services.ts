import type { EnsuredLoadBalancer } from '../capabilities/load-balancers.js';
import type { CloudNode, CloudService } from '../objects.js';
import type { Request, Trial } from './trial.js';

/** A Service with one TCP port. Each number from 1 to 9 gives another. */
export function serviceOf({ cloud }: Trial, number = 1, port = 80): CloudService {
  return {
    metadata: {
      name: `web-${number}`,
      namespace: 'default',
      uid: `${number}0000000-0000-4000-8000-000000000000`,
      annotations: cloud.serviceAnnotations,
    },
    spec: {
      type: 'LoadBalancer',
      ports: [{ name: 'web', protocol: 'TCP', port, nodePort: 30_000 + number }],
      externalTrafficPolicy: 'Cluster',
      ipFamilies: ['IPv4'],
      sessionAffinity: 'None',
    },
  };
}

export function ensuring(
  trial: Trial,
  service: CloudService,
  nodes: readonly CloudNode[],
): Request<EnsuredLoadBalancer> {
  return (call) => trial.use('loadBalancers').ensure(service, nodes, call);
}

export function deleting(trial: Trial, service: CloudService): Request<void> {
  return (call) => trial.use('loadBalancers').delete(service, call);
}

interface Served {
  /** With the status that its controller would write. */
  readonly service: CloudService;
  readonly nodes: readonly CloudNode[];
  /** The snapshot from before it had a load balancer. */
  readonly before: unknown;
}

/** Gives a Service a load balancer in front of one new machine. */
export async function serve(trial: Trial): Promise<Served> {
  const [service, nodes] = [serviceOf(trial), [await trial.cloud.startMachine()]];
  const before = await trial.cloud.snapshot();
  const { ingress } = await trial.complete(ensuring(trial, service, nodes));
  return { service: { ...service, status: { loadBalancer: { ingress } } }, nodes, before };
}
