import { TRAFFIC_PORT } from '../model/common.js';
import { udpProbeMessage } from '../model/network-probe.js';
import type { LateSetting } from '../dormant.js';
import type { Sync } from '../sync.js';
import { alpnDiffers, isThresholdMissed, probeDifferences } from './diff.js';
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
  const missesThreshold = ({ wanted, targetGroup }: ObservedPort): boolean =>
    targetGroup !== undefined && isThresholdMissed(wanted.targetGroup.probe, targetGroup);
  // A health check that is invalid shows nothing of whether these are in force.
  const isProbeKept = ports.some(({ wanted }) => wanted.targetGroup.keepsProbe);
  const held = {
    threshold: !isProbeKept && isHeld('healthcheck-unhealthy-threshold', missesThreshold),
    timeout:
      !isProbeKept &&
      isHeld(
        'healthcheck-timeout',
        (port) =>
          port.wanted.targetGroup.probe.timeout && probeLacks(port, 'HealthCheckTimeoutSeconds'),
      ),
    codes:
      !isProbeKept && isHeld('healthcheck-success-codes', (port) => probeLacks(port, 'Matcher')),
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
      ...(held.threshold &&
        missesThreshold(port) && { unhealthyThreshold: port.targetGroup?.UnhealthyThresholdCount }),
      ...(held.timeout && { timeout: undefined }),
      ...(held.codes && { successCodes: undefined }),
      ...(keepsUdpProbe && { port: TRAFFIC_PORT }),
    };
    const targetGroup = { ...wanted.targetGroup, probe: kept };
    const alpnPolicy = held.alpn ? undefined : wanted.alpnPolicy;
    return { ...port, wanted: { ...wanted, alpnPolicy, targetGroup } };
  });
}
