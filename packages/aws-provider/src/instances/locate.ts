import {
  type Call,
  CloudError,
  type CloudNode,
  InstanceNotFoundError,
} from '@outtree/cloud-provider-api';
import type { Cloud } from '../cloud.js';
import type { InstanceKey, InstanceStore } from './instance-store.js';
import { type Instance, isLive } from './instance.js';
import { type NodeReference, referenceOf } from './node-reference.js';

const RECENT_MS = 30_000;

/** A name or an address can pass to a new instance, so an answer about one is soon out of date. */
const NAME_MAX_AGE_MS = 10_000;

/** Finds the EC2 instance of a Node. */
export class Locator {
  constructor(
    private readonly cloud: Cloud,
    private readonly store: InstanceStore,
  ) {}

  /** An age of 0 always asks EC2. The instance may be terminated. */
  async find(node: CloudNode, maxAgeMs: number, call: Call): Promise<Instance | undefined> {
    const reference = referenceOf(node);
    const { signal } = call;
    const { witness } = this.cloud;
    switch (reference.kind) {
      case 'id':
        return witness.trust(
          async () =>
            (await this.store.findOneOfMany('instance-id', reference.id, maxAgeMs, signal))[0],
          signal,
        );
      case 'name':
        return witness.trust(
          () => this.#byName(reference, Math.min(maxAgeMs, NAME_MAX_AGE_MS), call),
          signal,
        );
      case 'malformed':
        throw new CloudError(
          `Node ${node.metadata.name} has the provider ID ${JSON.stringify(node.spec?.providerID)}; expected aws:///<zone>/<instance ID>`,
        );
      default:
        return undefined;
    }
  }

  async require(node: CloudNode, call: Call, maxAgeMs = RECENT_MS): Promise<Instance> {
    const instance = await this.find(node, maxAgeMs, call);
    if (instance && isLive(instance)) return instance;
    throw notFound(node);
  }

  async #byName(
    { name, ips }: Extract<NodeReference, { kind: 'name' }>,
    maxAgeMs: number,
    call: Call,
  ): Promise<Instance | undefined> {
    const { cluster, vpcId } = this.cloud;
    const live = async (key: InstanceKey, value: string): Promise<Instance[]> =>
      (await this.store.findOneOfMany(key, value, maxAgeMs, call.signal)).filter(isLive);
    const isMember = (instance: Instance): boolean => cluster.includes(instance.tags);

    let candidates = (await live('private-dns-name', name)).filter(
      (instance) => isMember(instance) || instance.vpcId === vpcId,
    );
    if (!candidates.some(isMember)) {
      const byIp = await Promise.all(ips.map((ip) => live('private-ip-address', ip)));
      candidates = [...candidates, ...byIp.flat().filter((instance) => instance.vpcId === vpcId)];
    }

    const members = candidates.filter(isMember);
    if (members.length === 1 || candidates.length === 0) return members[0];
    // Neither case means that the machine is gone, so neither may look like "not found".
    const ambiguous = members.length > 1;
    const ids = [...new Set((ambiguous ? members : candidates).map(({ id }) => id))].sort();
    const message = ambiguous
      ? `Node ${name} matches the instances ${ids.join(', ')}; start its kubelet with --provider-id`
      : `Node ${name} matches ${ids.join(', ')}, which lacks the tag ${cluster.key}; add the tag`;
    call.warn({ reason: ambiguous ? 'AmbiguousInstance' : 'InstanceNotTagged', message });
    throw new CloudError(message);
  }
}

export function notFound({ metadata, spec }: CloudNode): InstanceNotFoundError {
  const by = spec?.providerID ? `provider ID ${spec.providerID}` : 'name or address';
  return new InstanceNotFoundError(`no live instance matches Node ${metadata.name} by its ${by}`);
}
