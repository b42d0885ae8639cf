import { DescribeAddressesCommand } from '@aws-sdk/client-ec2';
import type { LoadBalancer } from '@aws-sdk/client-elastic-load-balancing-v2';
import { CloudError } from '@outtree/cloud-provider-api';
import { DENIED } from '../../clients/optional-actions.js';
import type { NetworkModel } from '../model/network.js';
import { chooseSubnets } from '../placement.js';
import type { Sync } from '../sync.js';
import { addressObstacle, subnetMappings } from './addressing.js';

/** A rehearsal cannot take the successor's fixed addresses, so they are checked by reading. */
export async function requireAddresses(
  sync: Sync,
  model: NetworkModel,
  old: LoadBalancer | undefined,
): Promise<void> {
  const { elasticIps, privateIps } = model;
  if (elasticIps.length + privateIps.length === 0) return;
  const subnets = await chooseSubnets(sync, model, []);
  subnetMappings(model, subnets);
  const { clients, optional } = sync.cloud;
  const command = new DescribeAddressesCommand({ AllocationIds: [...elasticIps] });
  const reply =
    elasticIps.length === 0
      ? DENIED
      : await optional.attemptOne('ec2:DescribeAddresses', 'the check of Elastic IPs', () =>
          clients.ec2.send(command, sync.signal),
        );
  const addresses = reply === DENIED ? [] : (reply.Addresses ?? []);
  const obstacle = addressObstacle(model, subnets, addresses, old);
  if (obstacle) throw new CloudError(`the load balancer is not replaced, because ${obstacle}`);
}
