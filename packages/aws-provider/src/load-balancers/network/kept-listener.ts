// Pure: a listener whose port has invalid settings stays as it is, and all behind it still follows.

import type { Listener, TargetGroup } from '@aws-sdk/client-elastic-load-balancing-v2';
import { targetGroupName } from '../model/names.js';
import type { NetworkListener, NetworkModel, NetworkProtocol } from '../model/network.js';

/** `group` is the one that the listener uses. Gives `undefined` if its port is not a kept one. */
export function keptListener(
  { keptPorts, service }: NetworkModel,
  clusterId: string,
  { Port, Protocol, Certificates = [] }: Listener,
  group: TargetGroup,
): NetworkListener | undefined {
  const kept = keptPorts.find(
    ({ port, targetGroup }) =>
      port === Port && (targetGroup.protocol === 'UDP') === (Protocol === 'UDP'),
  );
  if (!kept) return undefined;
  const traits = { ...kept.targetGroup, protocol: group.Protocol as NetworkProtocol };
  return {
    port: kept.port,
    protocol: Protocol as NetworkProtocol,
    certificates: Certificates.flatMap(({ CertificateArn }) => CertificateArn ?? []),
    targetGroup: { ...traits, name: targetGroupName(service, clusterId, kept.port, traits) },
  };
}
