import { DescribeNetworkInterfacesCommand, type NetworkInterface } from '@aws-sdk/client-ec2';
import type { CloudNode, NodeAddress } from '@outtree/cloud-provider-api';
import { Batcher } from '../clients/batcher.js';
import { filters } from '../clients/filters.js';
import type { Cloud } from '../cloud.js';
import { addressesOfType } from './addresses.js';
import { referenceOf } from './node-reference.js';

export interface FargateTask {
  readonly zone: string;
  readonly addresses: readonly NodeAddress[];
}

export type FindFargateTask = (ip: string, signal: AbortSignal) => Promise<FargateTask | undefined>;

export function isFargate(node: CloudNode): boolean {
  return referenceOf(node).kind === 'fargate';
}

/** A Fargate Node has no instance. All that EC2 shows of it is its network interface. */
export function fargateTasks({ clients, clock, config, vpcId, witness }: Cloud): FindFargateTask {
  const batcher = new Batcher<string, NetworkInterface[]>(clock, (ips, signal) =>
    clients.ec2.list(
      (NextToken) =>
        new DescribeNetworkInterfacesCommand({
          Filters: filters({ 'vpc-id': vpcId, 'private-ip-address': ips }),
          NextToken,
        }),
      (page) => page.NetworkInterfaces,
      signal,
    ),
  );

  const find: FindFargateTask = async (ip, signal) => {
    const found = (await batcher.join(ip, signal)).find(
      ({ PrivateIpAddress, Attachment }) =>
        PrivateIpAddress === ip && Attachment?.Status === 'attached',
    );
    if (!found) return undefined;
    const addresses = config.nodeIpFamilies.flatMap((family) =>
      family === 'ipv6'
        ? addressesOfType('InternalIP', found.Ipv6Addresses?.[0]?.Ipv6Address)
        : [
            ...addressesOfType('InternalIP', ip),
            ...addressesOfType('InternalDNS', found.PrivateDnsName),
          ],
    );
    return { zone: found.AvailabilityZone ?? '', addresses };
  };
  return (ip, signal) => witness.trust(() => find(ip, signal), signal);
}
