import { isIPv4 } from 'node:net';
import { Annotations, type CloudNode } from '@outtree/cloud-provider-api';

/** What a Node says about its machine. */
export type NodeReference =
  | { readonly kind: 'id'; readonly id: string }
  | { readonly kind: 'name'; readonly name: string; readonly ips: readonly string[] }
  | { readonly kind: 'fargate'; readonly ip: string }
  | { readonly kind: 'foreign' }
  | { readonly kind: 'malformed' };

const INSTANCE_ID = /^i-[\da-z]+$/;

export function referenceOf(node: CloudNode): NodeReference {
  const providerID = node.spec?.providerID;
  if (!providerID) return referenceByName(node);
  if (providerID.includes('://') && !providerID.startsWith('aws://')) return { kind: 'foreign' };
  const last = lastSegment(providerID);
  if (INSTANCE_ID.test(last)) return { kind: 'id', id: last };
  return fargateReference(last) ?? { kind: 'malformed' };
}

/** It builds no list, since each sync of a load balancer asks about every Node. */
function lastSegment(path: string): string {
  let end = path.length;
  while (path[end - 1] === '/') end--;
  return path.slice(path.lastIndexOf('/', end - 1) + 1, end);
}

function referenceByName({ metadata: { name, annotations }, status }: CloudNode): NodeReference {
  const [host = ''] = name.split('.');
  if (/^i-[\da-f]{8,}$/.test(host)) return { kind: 'id', id: host };
  const ips = [
    ipInHostname(host),
    ...(annotations?.[Annotations.providedNodeIp]?.split(',') ?? []),
    ...(status?.addresses ?? []).flatMap(({ type, address }) =>
      type === 'InternalIP' ? [address] : [],
    ),
  ].map((ip) => ip.trim());
  return fargateReference(name) ?? { kind: 'name', name, ips: [...new Set(ips.filter(isIPv4))] };
}

function fargateReference(name: string): NodeReference | undefined {
  if (!name.startsWith('fargate-')) return undefined;
  const rest = name.slice('fargate-'.length);
  const ip = isIPv4(rest) ? rest : ipInHostname(rest);
  return isIPv4(ip) ? { kind: 'fargate', ip } : undefined;
}

function ipInHostname(name: string): string {
  return /^ip-((?:\d+-){3}\d+)(?:\.|$)/.exec(name)?.[1]?.replaceAll('-', '.') ?? '';
}
