// Taking over from upstream, and handing back, depends on these names being exactly upstream's.

import { createHash } from 'node:crypto';
import type { CloudService } from '@outtree/cloud-provider-api';

export type ServiceIdentity = Pick<CloudService['metadata'], 'namespace' | 'name' | 'uid'>;

export interface GroupName {
  readonly name: string;
  readonly description: string;
}

interface TargetGroupTraits {
  readonly nodePort: number;
  readonly protocol: string;
  readonly probe: { readonly protocol: string; readonly interval: number };
}

export const LOAD_BALANCER_NAME = /^a[\da-f]{31}$/;
export const CLASSIC_GROUP_PREFIX = 'k8s-elb-';
export const NETWORK_GROUP_DESCRIPTION = '[k8s] Managed SecurityGroup for LoadBalancer';

export function loadBalancerName({ uid }: ServiceIdentity): string {
  return `a${uid.replaceAll('-', '')}`.slice(0, 32);
}

/** For the rehearsal of a replacement. It has the form that IAM policies and `orphans` look for. */
export function trialName({ uid }: ServiceIdentity): string {
  return `a${createHash('sha256').update(`trial ${uid}`).digest('hex')}`.slice(0, 32);
}

export function qualifiedName({ namespace, name }: ServiceIdentity): string {
  return `${namespace}/${name}`;
}

export function classicGroupName(service: ServiceIdentity): GroupName {
  const name = loadBalancerName(service);
  return {
    name: CLASSIC_GROUP_PREFIX + name,
    description: `Security group for Kubernetes ELB ${name} (${qualifiedName(service)})`,
  };
}

export function networkGroupName(service: ServiceIdentity, clusterName: string): GroupName {
  const hash = digest('sha256', [clusterName, service.name, service.namespace, service.uid]);
  return { name: namePrefix(service) + hash, description: NETWORK_GROUP_DESCRIPTION };
}

export function targetGroupName(
  service: ServiceIdentity,
  clusterId: string,
  port: number,
  { nodePort, protocol, probe }: TargetGroupTraits,
): string {
  const traffic = [port, nodePort, protocol, 'instance', probe.protocol, probe.interval];
  return (
    namePrefix(service) + digest('sha1', [clusterId, service.namespace, service.name, ...traffic])
  );
}

/** Services with long, similar names share it. */
export function namePrefix({ namespace, name }: ServiceIdentity): string {
  const shorten = (text: string): string => text.replace(/[^a-z\d]/gi, '').slice(0, 8);
  return `k8s-${shorten(namespace)}-${shorten(name)}-`;
}

function digest(algorithm: string, parts: readonly (string | number)[]): string {
  return createHash(algorithm).update(parts.join('')).digest('hex').slice(0, 10);
}
