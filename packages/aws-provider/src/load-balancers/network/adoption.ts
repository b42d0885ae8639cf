import { TRAFFIC_PORT } from '../model/common.js';
import { udpProbeMessage } from '../model/network-probe.js';
import type { LateSetting } from '../dormant.js';
import type { Sync } from '../sync.js';
import { alpnDiffers, probeDifferences } from './diff.js';
import type { ObservedPort } from './observe.js';

/** The ports of an NLB that exists, less what upstream has ignored and no one has asked for since. */
export function withoutDormant(sync: Sync, ports: readonly ObservedPort[]): ObservedPort[] {
  const isHeld = (setting: LateSetting, differs: (port: ObservedPort) => unknown): boolean =>
    sync.holdsBack(setting, ports.some(differs));
  const probeLacks = (
    { wanted, targetGroup }: ObservedPort,
    field: 'Matcher' | 'HealthCheckTimeoutSeconds',
  ): boolean =>
    targetGroup !== undefined &&
    probeDifferences(wanted.targetGroup.probe, targetGroup).includes(field);
  const held = {
    timeout: isHeld(
      'healthcheck-timeout',
      (port) =>
        port.wanted.targetGroup.probe.timeout && probeLacks(port, 'HealthCheckTimeoutSeconds'),
    ),
    codes: isHeld('healthcheck-success-codes', (port) => probeLacks(port, 'Matcher')),
    alpn: isHeld(
      'alpn-policy',
      ({ wanted, listener }) => listener && alpnDiffers(wanted, listener),
    ),
  };

  return ports.map((port) => {
    const { wanted } = port;
    const { probe, probesBeside } = wanted.targetGroup;
    const keepsUdpProbe =
      probesBeside === true &&
      port.targetGroup?.HealthCheckPort === TRAFFIC_PORT &&
      !sync.cloud.config.applyIgnoredSettings;
    if (keepsUdpProbe)
      sync.call.warn({ reason: 'HealthCheckCannotPass', message: udpProbeMessage(wanted.port) });
    const kept = {
      ...probe,
      ...(held.timeout && { timeout: undefined }),
      ...(held.codes && { successCodes: undefined }),
      ...(keepsUdpProbe && { port: TRAFFIC_PORT }),
    };
    const targetGroup = { ...wanted.targetGroup, probe: kept };
    const alpnPolicy = held.alpn ? undefined : wanted.alpnPolicy;
    return { ...port, wanted: { ...wanted, alpnPolicy, targetGroup } };
  });
}
