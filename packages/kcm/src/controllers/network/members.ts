import {
  annotationOf,
  type IpFamily,
  type KubeObject,
  type LabelSelector,
} from '@outtree/controller-framework';
import type { ObjectReference, Service } from '@outtree/controller-framework/kinds';
import type { PodView } from '../../views/pods.js';

export const HEADLESS = 'service.kubernetes.io/headless';
export const TRIGGER_TIME = 'endpoints.kubernetes.io/last-change-trigger-time';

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
