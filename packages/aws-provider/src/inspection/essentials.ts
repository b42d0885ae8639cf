import type { Call, CloudNode, Finding } from '@outtree/cloud-provider-api';
import { AwsError, isDenied } from '../clients/errors.js';
import { type Instance, isLive } from '../instances/instance.js';
import { referenceOf } from '../instances/node-reference.js';
import type { Listing } from '../load-balancers/listing.js';
import type { Resources } from '../load-balancers/sync.js';
import { VpcNotSeen } from '../vpc-witness.js';
import { judgeClusterId } from './cluster-evidence.js';
import { failure, fromMessage, ok, type Verdict } from './findings.js';

/** As many as one request takes. */
const SAMPLED_NODES = 150;
/** One tagged instance is enough, and a long reply is costly to parse each minute. */
const FIRST_SAMPLE = 5;

/** Makes one request in a cluster whose instances are tagged. */
export async function checkEssentials(
  resources: Resources,
  nodes: readonly CloudNode[],
  { signal }: Call,
): Promise<Finding[]> {
  const { cluster, witness, vpcId } = resources.cloud;
  const check = 'credentials';
  try {
    let found = await sampleInstances(resources, nodes.slice(0, FIRST_SAMPLE), signal);
    if (nodes.length > FIRST_SAMPLE && !found.some(({ tags }) => cluster.includes(tags)))
      found = await sampleInstances(resources, nodes, signal);
    // An instance in the VPC is a witness too.
    if (found.length === 0) await witness.assertSeen(signal);
    return [
      { check, ...ok(`they see ${vpcId}`) },
      { check: 'cluster tag', ...(await checkClusterId(resources, found, signal)) },
    ];
  } catch (error) {
    if (error instanceof VpcNotSeen) return [{ check, ...fromMessage(failure, error.message, '') }];
    if (!(error instanceof AwsError) || error.transient || error.throttled) throw error;
    return [{ check, ...failure(error.message, 'check the credentials and their IAM policy') }];
  }
}

/** Reads no more than the verdict needs, since each read can be throttled. */
async function checkClusterId(
  { cloud, account }: Resources,
  found: readonly Instance[],
  signal: AbortSignal,
): Promise<Verdict> {
  const instances = found.map(({ tags }) => tags);
  const verdict = judgeClusterId(cloud.cluster, { instances });
  if (verdict.status === 'ok' || found.length === 0) return verdict;

  // A role without these reads has no load balancers to harm.
  const read = <Item>(listing: Listing<Item>): Promise<readonly Item[]> =>
    listing(cloud.clock.monotonic(), signal).catch((error: unknown) => {
      if (!isDenied(error)) throw error;
      return [];
    });
  const used = new Set(found.flatMap(({ groupIds }) => groupIds));
  const groups = (await read(account.groups))
    .filter(({ id }) => used.has(id))
    .map(({ tags }) => tags);
  const byGroups = judgeClusterId(cloud.cluster, { instances, groups });
  // Subnets can only excuse a borrowed group.
  if (byGroups.status !== 'error' || verdict.status === 'error') return byGroups;
  const subnets = (await read(account.subnets)).map(({ tags }) => tags);
  return judgeClusterId(cloud.cluster, { instances, groups, subnets });
}

async function sampleInstances(
  { cloud, store }: Resources,
  nodes: readonly CloudNode[],
  signal: AbortSignal,
): Promise<Instance[]> {
  const references = nodes.map(referenceOf);
  const lookups = [
    ...references.flatMap((each) =>
      each.kind === 'id' ? [['instance-id', each.id] as const] : [],
    ),
    ...references.flatMap((each) =>
      each.kind === 'name' ? [['private-dns-name', each.name] as const] : [],
    ),
  ].slice(0, SAMPLED_NODES);
  const found = await Promise.all(lookups.map(([key, value]) => store.find(key, value, 0, signal)));
  // A private name is unique only within a VPC.
  return found.flat().filter((instance) => isLive(instance) && instance.vpcId === cloud.vpcId);
}
