import { type CloudService, InvalidRequestError } from '@outtree/cloud-provider-api';

export const PREFIX = 'service.beta.kubernetes.io/aws-load-balancer-';

export const SUFFIXES = [
  'access-log-emit-interval',
  'access-log-enabled',
  'access-log-s3-bucket-name',
  'access-log-s3-bucket-prefix',
  'additional-resource-tags',
  'allow-replacement',
  'alpn-policy',
  'attributes',
  'backend-protocol',
  'connection-draining-enabled',
  'connection-draining-timeout',
  'connection-idle-timeout',
  'cross-zone-load-balancing-enabled',
  'eip-allocations',
  'extra-security-groups',
  'healthcheck-healthy-threshold',
  'healthcheck-interval',
  'healthcheck-path',
  'healthcheck-port',
  'healthcheck-protocol',
  'healthcheck-success-codes',
  'healthcheck-timeout',
  'healthcheck-unhealthy-threshold',
  'internal',
  'ip-address-type',
  'private-ipv4-addresses',
  'proxy-protocol',
  'scheme',
  'security-group-prefix-lists',
  'security-groups',
  'ssl-cert',
  'ssl-negotiation-policy',
  'ssl-ports',
  'subnets',
  'target-group-attributes',
  'target-node-labels',
  'type',
] as const;

export type Suffix = (typeof SUFFIXES)[number];

export function splitList(text = ''): string[] {
  return text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
}

/** A Service's annotations, by suffix. A bad value throws `InvalidRequestError`. */
export class ServiceAnnotations {
  readonly #values: Readonly<Record<string, string>>;

  constructor(service: CloudService) {
    this.#values = service.metadata.annotations ?? {};
  }

  /** As written, for the few values whose exact spelling decides what exists already. */
  raw(suffix: Suffix): string {
    return this.#values[PREFIX + suffix] ?? '';
  }

  /** An empty value is the same as none. */
  text(suffix: Suffix): string | undefined {
    return this.raw(suffix).trim() || undefined;
  }

  flag(suffix: Suffix): boolean {
    const text = this.text(suffix) ?? 'false';
    if (/^(1|t|true)$/i.test(text)) return true;
    if (/^(0|f|false)$/i.test(text)) return false;
    throw this.invalid(suffix, 'true or false');
  }

  integer(suffix: Suffix, min: number, max: number, orElse = ''): number | undefined {
    const text = this.text(suffix);
    if (text === undefined) return undefined;
    const value = /^\+?\d+$/.test(text) ? Number(text) : NaN;
    if (value >= min && value <= max) return value;
    throw this.invalid(suffix, `a whole number from ${min} to ${max}${orElse}`);
  }

  /** In any letter case. */
  choice<T extends string>(suffix: Suffix, choices: readonly T[]): T | undefined {
    const text = this.text(suffix)?.toLowerCase();
    const found = choices.find((choice) => choice.toLowerCase() === text);
    if (found ?? text === undefined) return found;
    throw this.invalid(suffix, choices.join(' or '));
  }

  list(suffix: Suffix, item?: { pattern: RegExp; example: string }): string[] {
    const items = [...new Set(splitList(this.raw(suffix)))];
    if (!item || items.every((text) => item.pattern.test(text))) return items;
    throw this.invalid(suffix, `a comma-separated list such as ${item.example}`);
  }

  /** `key=value`, `key=` or `key`, separated by commas. */
  pairs(suffix: Suffix): Map<string, string> {
    const pairs = splitList(this.raw(suffix)).map((item) => {
      const [key = '', ...value] = item.split('=');
      return [key.trim(), value.join('=').trim()] as const;
    });
    return new Map(pairs.filter(([key]) => key !== ''));
  }

  invalid(suffix: Suffix, allowed: string): InvalidRequestError {
    const value = JSON.stringify(this.raw(suffix).slice(0, 200));
    return new InvalidRequestError(
      `annotation ${PREFIX}${suffix} is ${value}; it must be ${allowed}`,
    );
  }
}
