import type { Call, CloudService, Ingress } from '@outtree/cloud-provider-api';
import { AwsError, isDenied } from './clients/errors.js';
import { isRead } from './clients/replies.js';
import { AwsLoadBalancers } from './load-balancers/load-balancers.js';
import type { Resources } from './load-balancers/sync.js';
import type { VpcWitness } from './vpc-witness.js';

/** Says that a Service has no load balancer, or none left, only with the VPC in sight. */
export class WitnessedLoadBalancers extends AwsLoadBalancers {
  readonly #witness: VpcWitness;

  constructor(resources: Resources) {
    super(resources);
    this.#witness = resources.cloud.witness;
  }

  override get(service: CloudService, call: Call): Promise<readonly Ingress[] | undefined> {
    return this.#witness.trust(() => super.get(service, call), call.signal);
  }

  override async delete(service: CloudService, call: Call): Promise<void> {
    try {
      // Also beforehand, since a deletion that succeeds forgets what was just made for the Service.
      await this.#witness.assertSeen(call.signal);
      await this.#witness.trust(() => super.delete(service, call), call.signal);
    } catch (error) {
      // A role that may not even look has made nothing for another controller's Service.
      const isBlind = error instanceof AwsError && isDenied(error) && isRead(error.operation);
      if (!isBlind || this.serves(service)) throw error;
    }
  }
}
