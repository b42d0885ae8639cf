import type { LoadBalancerDescription } from '@aws-sdk/client-elastic-load-balancing';
import type { TargetGroup } from '@aws-sdk/client-elastic-load-balancing-v2';
import { CloudError, type CloudService, RetryLaterError } from '@outtree/cloud-provider-api';
import { MAX_AGE_MS } from '../instances/instance-store.js';
import { deleteClassicStep, deleteNetworkStep, findClassic, findNetwork } from './existing.js';
import { applyRules } from './groups/apply-rules.js';
import { deleteUnusedGroups } from './groups/attachment.js';
import { diffAlone, planNodeRules, withSharedRules } from './groups/node-access.js';
import { type NodeAccess, probedPort } from './groups/node-rules.js';
import { findOwnGroups } from './groups/own-group.js';
import { borrowedSources, formerSources } from './groups/ownership.js';
import type { Group } from './groups/rules.js';
import { loadBalancerName } from './model/names.js';
import { readAttributes } from './network/balancer.js';
import { deleteTargetGroupStep } from './network/diff.js';
import { attachedTo, ownTargetGroups } from './network/ownership.js';
import { readTargets } from './network/target-groups.js';
import type { Sync } from './sync.js';
import { hasDeletionProtection, namedGroups, soleGroups, yetToAppear } from './teardown-rules.js';

const RETRY_MS = 5000;

/** Removes all that was made for the Service. Each part is found by its own name, not through another. */
export async function teardown(sync: Sync, service: CloudService): Promise<void> {
  const { own, obstacles } = await removeLoadBalancer(sync, service);
  const named = namedGroups(service, sync.cloud);
  obstacles.push(
    ...(await deleteUnusedGroups(sync, loadBalancerName(service.metadata), own, named)),
  );

  for (const name of yetToAppear(sync.history.unseen, sync.cloud.clock.monotonic()))
    obstacles.push(`${name} was just created, and AWS does not list it yet`);
  if (obstacles.length > 0) throw new RetryLaterError(obstacles.join('; '), RETRY_MS);
}

/** Removes the load balancer of either kind, its node rules and its target groups. */
export async function removeLoadBalancer(
  sync: Sync,
  service: CloudService,
): Promise<{ own: Group[]; obstacles: string[] }> {
  const name = loadBalancerName(service.metadata);
  const [classic, network, allTargetGroups, groups] = await Promise.all([
    findClassic(sync, name),
    findNetwork(sync, name),
    sync.read(sync.account.targetGroups),
    sync.read(sync.account.groups),
  ]);
  sync.sawInList(...allTargetGroups.map((group) => group.TargetGroupName));
  if (network && hasDeletionProtection(await readAttributes(sync, network))) {
    throw new CloudError(`load balancer ${name} has deletion protection; turn it off in AWS`);
  }
  const arn = network?.LoadBalancerArn;
  const attached = [classic, network].flatMap((found) => found?.SecurityGroups ?? []);
  const own = await findOwnGroups(sync, service.metadata, attached);
  const ownIds = own.map(({ id }) => id);
  const targetGroups = await ownTargetGroups(sync, service.metadata, allTargetGroups, arn);

  const exists = classic !== undefined || network !== undefined;
  const sources = exists
    ? borrowedSources(service, attached, ownIds, groups, sync.cloud.cluster)
    : formerSources(service, sync.cloud);
  const access: NodeAccess = {
    loadBalancer: name,
    nodeGroupIds:
      sources.length > 0
        ? await groupsOfBackends(sync, classic, attachedTo(allTargetGroups, arn))
        : new Set(),
    wanted: [],
    sources,
    probePorts: targetGroups.map((group) => probedPort(group.HealthCheckPort, group.Port ?? 0)),
  };

  // Rules go first: afterwards nothing would tell which borrowed groups the load balancer had.
  const remove = async (): Promise<void> => {
    for (const change of await planNodeRules(sync, access, ownIds)) await applyRules(sync, change);
    if (classic) await sync.apply(deleteClassicStep(classic));
    if (network) await sync.apply(deleteNetworkStep(network));
  };
  await ((await diffAlone(sync, access)).length > 0 ? withSharedRules(sync, remove) : remove());

  const obstacles: string[] = [];
  for (const group of targetGroups) {
    if (await sync.deleteOnceFree(deleteTargetGroupStep(group), 'ResourceInUse')) continue;
    obstacles.push(`target group ${group.TargetGroupName ?? ''} is still in use`);
  }
  return { own, obstacles };
}

/** Finds the node groups that lack the cluster tag. */
async function groupsOfBackends(
  sync: Sync,
  classic: LoadBalancerDescription | undefined,
  targetGroups: readonly TargetGroup[],
): Promise<Set<string>> {
  const targets = await Promise.all(targetGroups.map((group) => readTargets(sync, group)));
  const ids = [
    ...(classic?.Instances ?? []).flatMap((instance) => instance.InstanceId ?? []),
    ...targets.flat().flatMap((target) => target.Id ?? []),
  ];
  const instances = await Promise.all(
    ids.map((id) => sync.store.byId(id, MAX_AGE_MS, sync.signal)),
  );
  return soleGroups(instances);
}
