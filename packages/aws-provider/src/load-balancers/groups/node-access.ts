import { describeInstances, isLive } from '../../instances/instance.js';
import type { Placement } from '../placement.js';
import type { Sync } from '../sync.js';
import { applyRules } from './apply-rules.js';
import { chooseNodeGroups } from './node-groups.js';
import { diffNodeRules, NOBODY, type NodeAccess } from './node-rules.js';
import { findOtherUsers } from './other-users.js';
import type { RuleChange } from './rules.js';
import { doubtsAbout, isPrivateAddition } from './sharing.js';

export async function findNodeGroups(
  sync: Sync,
  { backends: { members, unknownIds }, strangers }: Placement,
): Promise<Pick<NodeAccess, 'nodeGroupIds' | 'carriedGroupIds' | 'partial'>> {
  if (!sync.cloud.config.manageNodeRules) return { nodeGroupIds: new Set() };
  const groups = await sync.read(sync.account.groups);
  const { ids, warnings, complete } = chooseNodeGroups(members, groups, sync.cloud.cluster);
  if (complete) for (const warning of warnings) sync.call.warn(warning);
  else sync.unapplied.push(...warnings);
  const instances = [...members.map(({ instance }) => instance), ...strangers];
  const carriedGroupIds = new Set(instances.flatMap(({ groupIds }) => groupIds));
  return { nodeGroupIds: ids, carriedGroupIds, partial: !complete || unknownIds.length > 0 };
}

/** The changes to the node rules, less any revocation that would cut off something else. */
export async function planNodeRules(
  sync: Sync,
  access: NodeAccess,
  ownGroupIds: readonly string[],
): Promise<RuleChange[]> {
  const changes = await diffAlone(sync, access);
  const doubts = doubtsAbout(changes, access, ownGroupIds);
  if (!doubts) return changes;

  const { withProbes, borrowed } = doubts;
  const where = { 'instance.group-id': [...borrowed] };
  const [others, instances, groups] = await Promise.all([
    findOtherUsers(sync, [access.loadBalancer], { withProbes }),
    borrowed.length > 0 ? describeInstances(sync.cloud.clients.ec2, where, sync.signal) : [],
    sync.read(sync.account.groups),
  ]);
  const onInstances = instances.filter(isLive).flatMap((instance) => instance.groupIds);
  const groupIds = new Set([...others.groupIds, ...onInstances]);
  return diffNodeRules(access, groups, sync.cloud.cluster, { ...others, groupIds });
}

/** The changes as if there were no other load balancer. */
export async function diffAlone(sync: Sync, access: NodeAccess): Promise<RuleChange[]> {
  const { config, cluster } = sync.cloud;
  if (!config.manageNodeRules) return [];
  return diffNodeRules(access, await sync.read(sync.account.groups), cluster, NOBODY);
}

/**
 * Runs `work` alone and on new lists, so that one Service does not revoke a rule just as another
 * starts to rely on it, and two that leave together do not each keep it for the other.
 */
export function withSharedRules(sync: Sync, work: () => Promise<void>): Promise<void> {
  return sync.account.sharedRules.take(sync.signal, () => {
    sync.refresh();
    return work();
  });
}

export async function syncNodeRules(
  sync: Sync,
  access: NodeAccess,
  ownGroupIds: readonly string[],
  { revokeFirst = false } = {},
): Promise<void> {
  if (!sync.cloud.config.manageNodeRules) return;
  const changes = await diffAlone(sync, access);
  const work = async (): Promise<void> => {
    for (const change of await planNodeRules(sync, access, ownGroupIds)) {
      if (revokeFirst) await applyRules(sync, { ...change, add: [] });
      await applyRules(sync, revokeFirst ? { ...change, revoke: [] } : change);
    }
  };
  if (isPrivateAddition(changes, access, ownGroupIds)) {
    for (const change of changes) await applyRules(sync, change);
  } else if (changes.length > 0 || sync.changed) {
    await withSharedRules(sync, work);
  }
}
