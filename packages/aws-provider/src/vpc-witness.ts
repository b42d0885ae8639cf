import { DescribeInstancesCommand, DescribeSubnetsCommand } from '@aws-sdk/client-ec2';
import { RetryLaterError } from '@outtree/cloud-provider-api';
import type { Clock } from './clock.js';
import { type Read, sharedRead } from './clients/batcher.js';
import type { Clients } from './clients/clients.js';
import { isDenied } from './clients/errors.js';
import { filters } from './clients/filters.js';

/** No `CloudError`, which would be a fault of the object that was asked about. */
export class VpcNotSeen extends Error {}

/** Another account has none of the cluster's resources either, so an absence needs a witness. */
export class VpcWitness {
  /** Rejects unless a request that starts after the call shows the VPC. */
  readonly assertSeen: Read<void>;

  constructor(
    private readonly clients: Clients,
    private readonly vpcId: string,
    region: string,
    clock: Clock,
  ) {
    this.assertSeen = sharedRead(clock, async (signal) => {
      if (await this.#isSeen(signal)) return;
      throw new VpcNotSeen(
        `these credentials see nothing of ${vpcId} in ${region}; use those of the cluster's account, or correct VPC or Region in the cloud config`,
      );
    });
  }

  /** Resolves to what `read` does, but to `undefined` only if the same credentials see the VPC. */
  async trust<T>(read: () => Promise<T>, signal: AbortSignal): Promise<T> {
    const { keyChanges } = this.clients;
    const result = await read();
    if (result !== undefined) return result;
    await this.assertSeen(signal);
    if (this.clients.keyChanges === keyChanges) return result;
    throw new RetryLaterError('the AWS credentials changed during the call', 1000);
  }

  /** Every policy for load balancers allows the first read, and one for Nodes alone the second. */
  async #isSeen(signal: AbortSignal): Promise<boolean> {
    const { ec2 } = this.clients;
    const where = { Filters: filters({ 'vpc-id': this.vpcId }), MaxResults: 1000 };
    const found = await ec2
      .list(
        (NextToken) => new DescribeSubnetsCommand({ ...where, NextToken }),
        (page) => page.Subnets,
        signal,
      )
      .catch((error: unknown) => {
        if (!isDenied(error)) throw error;
        return ec2.list(
          (NextToken) => new DescribeInstancesCommand({ ...where, NextToken }),
          (page) => page.Reservations?.flatMap(({ Instances = [] }) => Instances),
          signal,
        );
      });
    return found.some(({ VpcId }) => VpcId === this.vpcId);
  }
}
