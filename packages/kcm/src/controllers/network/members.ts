import {
  annotationOf,
  type Cache,
  findCondition,
  isDeleting,
  isEqual,
  keyOf,
  type KubeObject,
  type LabelSelector,
  type Queue,
  type Store,
  type IpFamily,
} from '@outtree/controller-framework';
import {
  type ObjectReference,
  Service,
  type ServicePort,
} from '@outtree/controller-framework/kinds';
import { isPodFinished, isPodReady, podsIn, type PodView } from '../../views/pods.js';

export const HEADLESS = 'service.kubernetes.io/headless';
export const TRIGGER_TIME = 'endpoints.kubernetes.io/last-change-trigger-time';

export interface Port {
  readonly name?: string;
  readonly port?: number;
  readonly protocol?: string;
  readonly appProtocol?: string;
}

/** Absent for a Service whose endpoints are not ours to keep. */
export function selectorOf({ spec }: Service): LabelSelector | undefined {
  return spec.selector && spec.type !== 'ExternalName' ? { matchLabels: spec.selector } : undefined;
}

export function isHeadless({ spec }: Service): boolean {
  return !spec.clusterIP || spec.clusterIP === 'None';
}

/** Old clients elect their leader through an Endpoints object, which no Service stands behind. */
export function isLeaderLock(endpoints: KubeObject): boolean {
  return annotationOf(endpoints, 'control-plane.alpha.kubernetes.io/leader') !== undefined;
}

export function isAddressable(pod: PodView): boolean {
  return Boolean(pod.status.podIPs?.length) && !isPodFinished(pod);
}

export function familyOf(ip: string): IpFamily {
  return ip.includes(':') ? 'IPv6' : 'IPv4';
}

export function addressOf(pod: PodView, family: string): string | undefined {
  return pod.status.podIPs?.find(({ ip }) => familyOf(ip) === family)?.ip;
}

export function hostnameOf({ spec }: PodView, service: Service): string | undefined {
  return spec.subdomain === service.metadata.name ? spec.hostname : undefined;
}

export function referenceTo({ metadata: { namespace, name, uid } }: PodView): ObjectReference {
  return { kind: 'Pod', namespace, name, uid };
}

/** The Service's ports as this pod serves them. A name that the pod lacks is left out. */
export function portsOf(pod: PodView, service: Service): Port[] {
  return (service.spec.ports ?? []).flatMap((servicePort) => {
    const { name, protocol, appProtocol } = servicePort;
    const port = targetPort(pod, servicePort);
    return port === undefined ? [] : [{ name, port, protocol, appProtocol }];
  });
}

function targetPort(
  { spec }: PodView,
  { targetPort: target, protocol }: ServicePort,
): number | undefined {
  if (typeof target !== 'string') return target;
  const sidecars = spec.initContainers?.filter((each) => each.restartPolicy === 'Always') ?? [];
  return [...spec.containers, ...sidecars]
    .flatMap(({ ports = [] }) => ports)
    .find((port) => port.name === target && port.protocol === protocol)?.containerPort;
}

export function portKey({ name = '', port, protocol = '', appProtocol = '' }: Port): string {
  return `${name}:${port ?? ''}/${protocol}/${appProtocol}`;
}

export function portsKey(ports: readonly Port[] | null | undefined): string {
  return (ports ?? []).map(portKey).sort().join();
}

/** For `onChange`: queues the Services whose endpoints a pod's change can alter. */
export function queueServicesOfPod(
  cache: Cache,
  delayMs: number,
): (before: PodView | undefined, after: PodView | undefined, queue: Queue) => void {
  const services = cache.of(Service);
  return (before, after, queue) => {
    const [was, is] = [before, after].map((pod) => (pod && isAddressable(pod) ? pod : undefined));
    const relabelled = !was || !is || !isEqual(was.metadata.labels, is.metadata.labels);
    if (!relabelled && servesAlike(was, is)) return;
    for (const pod of relabelled ? [was, is] : [is]) {
      if (pod)
        for (const service of services.selecting(pod, selectorOf))
          queue.add(keyOf(service), delayMs);
    }
  };
}

function servesAlike(a: PodView, b: PodView): boolean {
  return (
    isPodReady(a) === isPodReady(b) &&
    isDeleting(a) === isDeleting(b) &&
    a.spec.nodeName === b.spec.nodeName &&
    isEqual(a.status.podIPs, b.status.podIPs)
  );
}

export interface Members {
  readonly pods: readonly PodView[];
  /** The earliest change since the last pass, from which proxies measure their delay. */
  readonly triggerTime: string | undefined;
}

/** Finds each Service's pods, and remembers when they last changed readiness. */
export class Membership {
  readonly pods: Store<PodView>;
  readonly #seen = new Map<string, { uid: string; readiness: Map<string, string> }>();

  constructor(cache: Cache) {
    this.pods = podsIn(cache);
  }

  of(service: Service, selector: LabelSelector): Members {
    const { namespace, uid, creationTimestamp } = service.metadata;
    const pods = this.pods.matching(namespace, selector).filter(isAddressable);
    const seen = this.#seen.get(keyOf(service));
    const readiness = new Map<string, string>();
    let earliest: string | undefined;
    for (const { metadata, status } of pods) {
      const time = findCondition(status.conditions, 'Ready')?.lastTransitionTime;
      if (!time) continue;
      readiness.set(metadata.name, time);
      if (time > (seen?.readiness.get(metadata.name) ?? '') && (!earliest || time < earliest))
        earliest = time;
    }
    this.#seen.set(keyOf(service), { uid, readiness });
    return { pods, triggerTime: seen?.uid === uid ? earliest : creationTimestamp };
  }

  forget(key: string): void {
    this.#seen.delete(key);
  }
}
