// Pure: annotations under our prefix that we do not read.

import type { CloudService, CloudWarning } from '@outtree/cloud-provider-api';
import { nearest } from '../../config/nearest.js';
import { PREFIX, SUFFIXES } from './annotations.js';

/** Those of the AWS Load Balancer Controller, each with the value that asks for what we do anyway. */
const OF_THE_CONTROLLER = new Map<string, string | undefined>([
  ['disable-nlb-sg', undefined],
  ['enable-icmp-for-path-mtu-discovery', 'on'],
  ['enable-prefix-for-ipv6-source-nat', 'off'],
  ['enable-tcp-udp-listener', 'true'],
  ['inbound-sg-rules-on-private-link-traffic', 'on'],
  ['ipv6-addresses', undefined],
  ['listener-attributes', undefined],
  ['manage-backend-security-group-rules', 'true'],
  ['minimum-load-balancer-capacity', undefined],
  ['multi-cluster-target-group', 'false'],
  ['name', undefined],
  ['nlb-target-type', 'instance'],
  ['proxy-protocol-per-target-group', undefined],
  ['quic-enabled-ports', undefined],
  ['source-nat-ipv6-prefixes', undefined],
  ['target-group-attributes', undefined],
]);
const ACTIONS_PREFIX = 'service.beta.kubernetes.io/actions.';
const KNOWN: ReadonlySet<string> = new Set(SUFFIXES);

/** The ones that only that controller follows. Some have a port after a dot. */
export function foreignAnnotations({ metadata }: CloudService): CloudWarning[] {
  return Object.entries(metadata.annotations ?? {})
    .filter(([key, value]) => {
      const name = unknownSuffix(key)?.split('.')[0] ?? '';
      if (!OF_THE_CONTROLLER.has(name)) return key.startsWith(ACTIONS_PREFIX);
      return ![OF_THE_CONTROLLER.get(name), ''].includes(value.trim().toLowerCase());
    })
    .map(([key]) => ({
      reason: 'AnnotationIgnored',
      message: `annotation ${key} has no effect: it needs the AWS Load Balancer Controller (${PREFIX}type: external)`,
    }));
}

/** Other controllers use the same prefix, so only near misses count. */
export function misspeltAnnotations({ metadata }: CloudService): CloudWarning[] {
  return Object.keys(metadata.annotations ?? {}).flatMap((key) => {
    const suffix = unknownSuffix(key);
    if (suffix === undefined || OF_THE_CONTROLLER.has(suffix.split('.')[0] ?? '')) return [];
    const meant = nearest(suffix, SUFFIXES, 3);
    if (meant === undefined) return [];
    const message = `annotation ${key} is unknown; did you mean ${PREFIX}${meant}?`;
    return [{ reason: 'UnknownAnnotation', message }];
  });
}

function unknownSuffix(key: string): string | undefined {
  const suffix = key.slice(PREFIX.length);
  return key.startsWith(PREFIX) && !KNOWN.has(suffix) ? suffix : undefined;
}
