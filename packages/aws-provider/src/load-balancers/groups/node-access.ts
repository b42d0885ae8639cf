import { isDenied } from '../../clients/errors.js';
import { describeInstances, isLive } from '../../instances/instance.js';
import { type Roster, someOf } from '../backends.js';
import type { Sync } from '../sync.js';
import { applyRules } from './apply-rules.js';
import { chooseNodeGroups } from './node-groups.js';
import { diffNodeRules, NOBODY, type NodeAccess, type OtherUsers } from './node-rules.js';
import { findOtherUsers } from './other-users.js';
import { type Group, isShutOut, type RuleChange, ruleText } from './rules.js';
import { doubtsAbout, isPrivateAddition } from './sharing.js';

export async function findNodeGroups(
  sync: Sync,
  { members, unknownIds, strangers }: Roster,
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
async function planNodeRules(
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
  return diff(sync, access, groups, { ...others, groupIds });
}

/** The changes as if there were no other load balancer. */
export async function diffAlone(sync: Sync, access: NodeAccess): Promise<RuleChange[]> {
  if (!sync.cloud.config.manageNodeRules) return [];
  return diff(sync, access, await sync.read(sync.account.groups), NOBODY);
}

function diff(
  { cloud: { cluster, config } }: Sync,
  access: NodeAccess,
  groups: readonly Group[],
  others: OtherUsers,
): RuleChange[] {
  return diffNodeRules(
    { ...access, usersGroupId: config.elbSecurityGroup },
    groups,
    cluster,
    others,
  );
}

/**
 * Runs `work` alone and on new lists, so that one Service does not revoke a rule just as another
 * starts to rely on it, and two that leave together do not each keep it for the other.
 */
function withSharedRules<T>(sync: Sync, work: () => Promise<T>): Promise<T> {
  return sync.account.sharedRules.take(sync.signal, () => {
    sync.refresh();
    return work();
  });
}

/** Each node group fails alone. Resolves to those that did. */
export async function syncNodeRules(
  sync: Sync,
  access: NodeAccess,
  ownGroupIds: readonly string[],
): Promise<string[]> {
  if (!sync.cloud.config.manageNodeRules) return [];
  await warnOfUsersGroup(sync, access);
  const changes = await diffAlone(sync, access);
  if (isPrivateAddition(changes, access, ownGroupIds)) return applyToEach(sync, changes);
  if (changes.length === 0 && !sync.changed) return [];
  return withSharedRules(sync, async () =>
    applyToEach(sync, await planNodeRules(sync, access, ownGroupIds)),
  );
}

/** Adds what is missing, and takes nothing away. Resolves to the groups that failed. */
export async function addNodeRules(sync: Sync, access: NodeAccess): Promise<string[]> {
  const changes = await diffAlone(sync, access);
  return applyToEach(
    sync,
    changes.map((change) => ({ ...change, revoke: [] })),
  );
}

/** For a load balancer that is gone. */
export async function removeNodeRules(
  sync: Sync,
  access: NodeAccess,
  ownGroupIds: readonly string[],
): Promise<void> {
  if ((await diffAlone(sync, access)).length === 0) return;
  await withSharedRules(sync, async () => {
    for (const change of await planNodeRules(sync, access, ownGroupIds))
      await sync.part(() => revokeOrLeave(sync, change));
  });
}

/** Upstream never looks at a group without the cluster tag, so a denial there holds up no deletion. */
async function revokeOrLeave(sync: Sync, change: RuleChange): Promise<void> {
  const { group, revoke } = change;
  try {
    await applyRules(sync, change);
  } catch (error) {
    if (!isDenied(error) || sync.cloud.cluster.includes(group.tags)) throw error;
    const message = `security group ${group.id} lacks the cluster tag and may not be changed; revoke ${someOf(revoke.map(ruleText))} in AWS`;
    sync.call.warn({ reason: 'NodeRulesLeft', message });
  }
}

async function applyToEach(sync: Sync, changes: readonly RuleChange[]): Promise<string[]> {
  const failed: string[] = [];
  for (const change of changes)
    if (!(await sync.succeeds(() => applyRules(sync, change)))) failed.push(change.group.id);
  return failed;
}

async function warnOfUsersGroup(sync: Sync, { nodeGroupIds, wanted }: NodeAccess): Promise<void> {
  const id = sync.cloud.config.elbSecurityGroup;
  if (!id || !nodeGroupIds.has(id)) return;
  const group = (await sync.read(sync.account.groups)).find((found) => found.id === id);
  const closed = group && wanted.find((rule) => isShutOut(rule, group));
  if (!closed) return;
  sync.cannotApply(
    'NodeRulesNotManaged',
    `the Nodes' security group ${id} is also ElbSecurityGroup, whose rules are yours to keep, and it does not admit ${ruleText(closed)}`,
  );
}
