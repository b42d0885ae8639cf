// Pure: settings that upstream ignores, which a takeover must not apply by itself.

import type { CloudService, CloudWarning } from '@outtree/cloud-provider-api';
import { PREFIX, ServiceAnnotations } from './model/annotations.js';

const SETTINGS = [
  'additional-resource-tags',
  'alpn-policy',
  'attributes',
  'healthcheck-success-codes',
  'healthcheck-timeout',
  'healthcheck-unhealthy-threshold',
  'ip-address-type',
  'scheme',
  'security-group-prefix-lists',
  'ssl-ports',
  'subnets',
  'target-group-attributes',
] as const;

export type LateSetting = (typeof SETTINGS)[number];

/** A setting is dormant from the first sight of its Service until it is edited, or found in force. */
export class Dormant {
  #values?: Map<LateSetting, string>;

  note(service: CloudService): void {
    this.#values ??= new Map(SETTINGS.map((setting) => [setting, valueOf(setting, service)]));
    for (const [setting, value] of this.#values)
      if (value !== valueOf(setting, service)) this.#values.delete(setting);
  }

  has(setting: LateSetting): boolean {
    return this.#values?.has(setting) ?? false;
  }

  wake(settings: readonly LateSetting[] = SETTINGS): void {
    for (const setting of settings) this.#values?.delete(setting);
  }
}

function valueOf(setting: LateSetting, service: CloudService): string {
  const annotations = new ServiceAnnotations(service);
  const value = annotations.raw(setting);
  if (setting === 'scheme') return value + annotations.raw('allow-replacement');
  return setting === 'ip-address-type'
    ? `${value} ${service.spec?.ipFamilies?.join() ?? ''}`
    : value;
}

export function dormantWarning(setting: LateSetting): CloudWarning {
  const families = setting === 'ip-address-type' ? ', or spec.ipFamilies,' : '';
  return {
    reason:
      setting === 'healthcheck-timeout' ? 'HealthCheckTimeoutNotChanged' : 'SettingNotAdopted',
    message: `annotation ${PREFIX}${setting}${families} is not applied, because upstream ignores it and taking over changes nothing; edit it, or set ApplyIgnoredSettings = true in the cloud config`,
  };
}
