import type { CloudService, ServicePort } from '@outtree/cloud-provider-api';

const PREFIX = 'service.beta.kubernetes.io/aws-load-balancer-';

export type Suffixes = Readonly<Record<string, string>>;

export const NLB = { type: 'nlb' };
export const KINDS: readonly [string, Suffixes][] = [
  ['classic ELB', {}],
  ['NLB', NLB],
];

export const tcp = (port: number, nodePort: number): ServicePort => ({
  port,
  nodePort,
  protocol: 'TCP',
});
export const udp = (port: number, nodePort: number): ServicePort => ({
  port,
  nodePort,
  protocol: 'UDP',
});

export function annotations(suffixes: Suffixes): Record<string, string> {
  return Object.fromEntries(Object.entries(suffixes).map(([key, value]) => [PREFIX + key, value]));
}

/** The number decides the name, the UID and the node port, so the same number is the same Service. */
export function service(
  n: number,
  suffixes: Suffixes = {},
  spec: CloudService['spec'] = {},
): CloudService {
  const uid = `${String(n).padStart(8, '0')}-5b7d-4c9e-8a10-123456789abc`;
  return {
    metadata: {
      namespace: 'default',
      name: `frontend-${n}`,
      uid,
      annotations: annotations(suffixes),
    },
    spec: { type: 'LoadBalancer', ports: [tcp(80, 30000 + n)], ...spec },
  };
}

export function nameOf({ metadata }: CloudService): string {
  return `a${metadata.uid.replaceAll('-', '')}`.slice(0, 32);
}
