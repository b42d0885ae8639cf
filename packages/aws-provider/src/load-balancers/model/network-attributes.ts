import type { Suffix } from './annotations.js';
import type { Port } from './ports.js';
import type { Reading } from './reading.js';

export type Attributes = ReadonlyMap<string, string>;

export interface NetworkAttributes {
  /** From the annotations that upstream knows, with their defaults. */
  readonly attributes: Attributes;
  /** From the annotation `attributes`, less what one of the others sets. */
  readonly moreAttributes: Attributes;
  /** Absent if the annotation is invalid. */
  readonly targetGroupAttributes?: Attributes;
}

export const DELETION_PROTECTION = 'deletion_protection.enabled';
export const PRESERVE_CLIENT_IP = 'preserve_client_ip.enabled';
/** Upstream knows no others. */
export const UPSTREAMS_TARGET_GROUP_ATTRIBUTES = [PRESERVE_CLIENT_IP, 'proxy_protocol_v2.enabled'];

const CROSS_ZONE = 'load_balancing.cross_zone.enabled';
const LOG = 'access_logs.s3.';
/** ELB takes 20 in a request. */
const MAX_ATTRIBUTES = 20;

export function readAttributes(reading: Reading, ports: readonly Port[]): NetworkAttributes {
  const more = [...(reading.orIgnored(() => attributesIn(reading, 'attributes')) ?? [])];
  const isOverridden = (key: string): boolean =>
    key === CROSS_ZONE
      ? reading.text('cross-zone-load-balancing-enabled') !== undefined
      : key.startsWith(LOG) && reading.text('access-log-enabled') !== undefined;
  const ofGroups = reading.orFault(() => targetGroupAttributes(reading, ports));
  const known = new Map([
    ...(reading.orFault(() => crossZone(reading)) ?? []),
    ...(reading.orFault(() => accessLog(reading)) ?? []),
  ]);
  // The annotation may set these too, so a slip in it must not bring back their defaults.
  const isUnread = more.length === 0 && reading.text('attributes') !== undefined;
  return {
    attributes: new Map([...known].filter(([key]) => !isUnread || isOverridden(key))),
    moreAttributes: new Map(more.filter(([key]) => !isOverridden(key))),
    targetGroupAttributes: ofGroups,
  };
}

/** AWS judges the keys, so that one which it adds later needs no release of ours. */
export function attributesIn(reading: Reading, suffix: Suffix): Map<string, string> {
  const pairs = [...reading.pairs(suffix)].map(
    ([key, value]) => [key, /^(true|false)$/i.test(value) ? value.toLowerCase() : value] as const,
  );
  const fits = ([key, value]: readonly [string, string]): boolean =>
    /^[\w.]{1,256}$/.test(key) &&
    value.length <= 1024 &&
    (key === CROSS_ZONE || !key.endsWith('.enabled') || /^(true|false)$/.test(value));
  if (pairs.length <= MAX_ATTRIBUTES && pairs.every(fits)) return new Map(pairs);
  throw reading.invalid(
    suffix,
    `up to ${MAX_ATTRIBUTES} of key=value, separated by commas, with true or false for a key that ends in .enabled`,
  );
}

function crossZone(reading: Reading): [string, string][] {
  return [[CROSS_ZONE, String(reading.flag('cross-zone-load-balancing-enabled'))]];
}

function accessLog(reading: Reading): [string, string][] {
  if (!reading.flag('access-log-enabled')) return [[`${LOG}enabled`, 'false']];
  return [
    [`${LOG}enabled`, 'true'],
    [`${LOG}bucket`, reading.text('access-log-s3-bucket-name') ?? ''],
    [`${LOG}prefix`, reading.text('access-log-s3-bucket-prefix') ?? ''],
  ];
}

function targetGroupAttributes(reading: Reading, ports: readonly Port[]): Attributes {
  const wanted = attributesIn(reading, 'target-group-attributes');
  if (wanted.get(PRESERVE_CLIENT_IP) === 'false' && ports.some((port) => port.protocol === 'UDP'))
    throw reading.invalid('target-group-attributes', `${PRESERVE_CLIENT_IP}=true with UDP`);
  return wanted;
}
