import type { EnsuredLoadBalancer } from '../capabilities/load-balancers.js';
import type { CloudNode, CloudService, ServicePort, StringMap } from '../objects.js';
import { faultOfWarning } from './reports.js';
import type { Request, Trial } from './trial.js';

/** Fields of a Service's spec, and further annotations. */
export type Settings = NonNullable<CloudService['spec']> & { readonly annotations?: StringMap };

export function portOf(port: number, nodePort?: number, protocol = 'TCP'): ServicePort {
  return { name: `${protocol.toLowerCase()}-${port}`, protocol, port, nodePort };
}

/** A Service with one TCP port. Each number gives another. */
export function serviceOf({ cloud }: Trial, number = 1): CloudService {
  const digits = Array.from(String(number)).reverse().join('');
  return {
    metadata: {
      name: `web-${number}`,
      namespace: 'default',
      uid: `${digits.padEnd(8, '0')}-0000-4000-8000-000000000000`,
      annotations: cloud.serviceAnnotations,
    },
    spec: {
      type: 'LoadBalancer',
      ports: [portOf(80, 30_000 + number)],
      externalTrafficPolicy: 'Cluster',
      ipFamilies: ['IPv4'],
      sessionAffinity: 'None',
    },
  };
}

export function edited(service: CloudService, { annotations, ...spec }: Settings): CloudService {
  const { metadata } = service;
  return {
    ...service,
    metadata: { ...metadata, annotations: { ...metadata.annotations, ...annotations } },
    spec: { ...service.spec, ...spec },
  };
}

export function renamed(service: CloudService, namespace: string, name: string): CloudService {
  return { ...service, metadata: { ...service.metadata, namespace, name } };
}

/** A host passes the objects of its cache, so a provider that sorts or edits them must fail. */
function frozen<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value), (_, part) => Object.freeze(part) as unknown) as Value;
}

export function ensuring(
  trial: Trial,
  service: CloudService,
  nodes: readonly CloudNode[],
): Request<EnsuredLoadBalancer> {
  return async (call) => {
    const ensured = await trial.use('loadBalancers').ensure(frozen(service), frozen(nodes), call);
    for (const warning of ensured.unapplied) trial.note(faultOfWarning(warning));
    return ensured;
  };
}

/** Only for a provider that has `updateBackends`. */
export function updating(
  trial: Trial,
  service: CloudService,
  nodes: readonly CloudNode[],
): Request {
  return async (call) =>
    trial.use('loadBalancers').updateBackends?.(frozen(service), frozen(nodes), call);
}

export function deleting(trial: Trial, service: CloudService): Request<void> {
  return (call) => trial.use('loadBalancers').delete(frozen(service), call);
}

export function addressOf(trial: Trial, service: CloudService): Promise<unknown> {
  return trial.use('loadBalancers').get(service, trial.readingCall);
}

interface Served {
  /** With the status that its controller would write. */
  readonly service: CloudService;
  readonly nodes: readonly CloudNode[];
  /** The snapshot from before it had a load balancer. */
  readonly before: unknown;
}

/** Gives a Service a load balancer in front of one new machine. */
export async function serve(trial: Trial, service = serviceOf(trial)): Promise<Served> {
  const nodes = [await trial.cluster.startMachine()];
  const before = await trial.cloud.snapshot();
  const { ingress } = await trial.complete(ensuring(trial, service, nodes));
  return { service: { ...service, status: { loadBalancer: { ingress } } }, nodes, before };
}
