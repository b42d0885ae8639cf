import { randomUUID } from 'node:crypto';
import { annotationOf, type StringMap } from '@outtree/controller-framework';
import type { Service, ServicePort } from '@outtree/controller-framework/kinds';
import type { ServiceManifest } from './service-manifests.js';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const FIRST_NODE_PORT = 30_000;

/** The Service as `kubectl apply` would leave it. A new one's UID and node ports are guesses. */
export function asApplied(
  { metadata, spec }: ServiceManifest,
  live: Service | undefined,
  others: readonly Service[],
): Service {
  const taken = new Set(
    [...others, { spec }].flatMap((service) => [
      service.spec.healthCheckNodePort,
      ...(service.spec.ports ?? []).map(({ nodePort }) => nodePort),
    ]),
  );
  const freePort = (): number => {
    let port = FIRST_NODE_PORT;
    while (taken.has(port)) port++;
    taken.add(port);
    return port;
  };
  const ports: ServicePort[] = [];
  for (const port of spec.ports ?? []) {
    const twin = [...(live?.spec.ports ?? []), ...ports].find((other) => other.port === port.port);
    const allocates = spec.allocateLoadBalancerNodePorts !== false;
    ports.push({
      protocol: 'TCP',
      ...port,
      nodePort: port.nodePort ?? twin?.nodePort ?? (allocates ? freePort() : undefined),
    });
  }
  const healthCheckNodePort =
    spec.externalTrafficPolicy === 'Local'
      ? (spec.healthCheckNodePort ?? live?.spec.healthCheckNodePort ?? freePort())
      : undefined;
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: {
      uid: randomUUID(),
      resourceVersion: '',
      creationTimestamp: '',
      ...live?.metadata,
      ...metadata,
      annotations: { ...foreignAnnotations(live), ...metadata.annotations },
    },
    spec: {
      externalTrafficPolicy: 'Cluster',
      sessionAffinity: 'None',
      ipFamilies: live?.spec.ipFamilies ?? ['IPv4'],
      // A webhook may have set it, and it lasts for as long as the type does.
      loadBalancerClass: spec.type === 'LoadBalancer' ? live?.spec.loadBalancerClass : undefined,
      ...spec,
      ports,
      healthCheckNodePort,
    },
    status: live?.status ?? {},
  };
}

/** The API server would refuse such an edit, so there is nothing to plan for it. */
export function assertClassKept({ spec: before }: Service, { spec: after }: Service): void {
  const staysBalanced = before.type === 'LoadBalancer' && after.type === 'LoadBalancer';
  if (staysBalanced && before.loadBalancerClass !== after.loadBalancerClass)
    throw new Error('spec.loadBalancerClass cannot change while the type is LoadBalancer');
}

/** `kubectl apply` removes only the annotations that an earlier apply set. */
function foreignAnnotations(live: Service | undefined): StringMap {
  const applied = JSON.parse(
    (live && annotationOf(live, LAST_APPLIED)) ?? '{}',
  ) as Partial<ServiceManifest>;
  return Object.fromEntries(
    Object.entries(live?.metadata.annotations ?? {}).filter(
      ([key]) => annotationOf(applied, key) === undefined,
    ),
  );
}
