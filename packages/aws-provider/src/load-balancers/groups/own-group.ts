import {
  CreateSecurityGroupCommand,
  CreateTagsCommand,
  DeleteSecurityGroupCommand,
} from '@aws-sdk/client-ec2';
import { clusterIdsIn, isAnotherControllers, toAwsTags } from '../../tags.js';
import type { CommonModel } from '../model/common.js';
import {
  classicGroupName,
  type GroupName,
  namePrefix,
  NETWORK_GROUP_DESCRIPTION,
  networkGroupName,
  type ServiceIdentity,
} from '../model/names.js';
import type { Step, Sync } from '../sync.js';
import { applyRules } from './apply-rules.js';
import { type Group, isAllTraffic, mtuRule, portRule, without } from './rules.js';

/** The groups that were made for this Service, as a load balancer of either kind. */
export async function findOwnGroups(
  sync: Sync,
  service: ServiceIdentity,
  attached: readonly string[] = [],
): Promise<Group[]> {
  const { cluster, clusterName } = sync.cloud;
  const names = [classicGroupName(service).name, networkGroupName(service, clusterName).name];
  // The name of an NLB's group depends on --cluster-name, which may have been changed.
  const isRenamed = ({ id, name, description, tags }: Group): boolean =>
    attached.includes(id) &&
    description === NETWORK_GROUP_DESCRIPTION &&
    name.startsWith(namePrefix(service)) &&
    cluster.owns(tags);
  const groups = await sync.read(sync.account.groups);
  const own = groups.filter((group) => names.includes(group.name) || isRenamed(group));
  sync.sawInList(...own.map(({ name }) => name));
  return own;
}

/** Gives the load balancer's own group exactly the rules for its ports and these source ranges. */
export async function ensureOwnGroup(
  sync: Sync,
  model: CommonModel,
  naming: GroupName,
  existing: Group | undefined,
  ranges: readonly string[],
): Promise<Group> {
  const group = existing ?? (await createGroup(sync, model, naming));
  const { cluster } = sync.cloud;
  if (!cluster.includes(group.tags)) {
    await sync.apply({
      action: 'update',
      resource: 'security group tags',
      name: group.name,
      after: Object.fromEntries(cluster.owned),
      api: 'ec2',
      command: new CreateTagsCommand({ Resources: [group.id], Tags: toAwsTags(cluster.owned) }),
    });
  }
  const wanted = ranges.flatMap((range) => [
    ...model.ports.map(({ protocol, port }) => portRule(protocol, port, range)),
    mtuRule(range),
  ]);
  await applyRules(sync, {
    group,
    add: without(wanted, group.rules),
    revoke: without(group.rules, wanted),
  });
  return group;
}

async function createGroup(
  sync: Sync,
  { userTags }: CommonModel,
  { name, description }: GroupName,
): Promise<Group> {
  const tags = new Map([...userTags, ...sync.cloud.cluster.owned]);
  const reply = await sync.create({
    action: 'create',
    resource: 'security group',
    name,
    after: { description, tags: Object.fromEntries(tags) },
    api: 'ec2',
    command: new CreateSecurityGroupCommand({
      VpcId: sync.cloud.vpcId,
      GroupName: name,
      Description: description,
      TagSpecifications: [{ ResourceType: 'security-group', Tags: toAwsTags(tags) }],
    }),
  });
  // In a plan the group has no ID, so later steps show its name.
  return { id: reply?.GroupId ?? name, name, description, tags, rules: [] };
}

/** False for a group that someone has since marked as shared, or as not ours. */
export function isDeletable({ cloud: { cluster } }: Sync, { tags }: Group): boolean {
  return (
    !isAnotherControllers(tags) &&
    clusterIdsIn(tags).every((id) => id === cluster.id && cluster.owns(tags))
  );
}

export function deleteGroupStep({ id, name }: Group): Step {
  return {
    action: 'delete',
    resource: 'security group',
    name,
    api: 'ec2',
    command: new DeleteSecurityGroupCommand({ GroupId: id }),
    doneIf: ['InvalidGroup.NotFound'],
  };
}

/**
 * Deletes a group that no load balancer uses, with the rules that cite it. Resolves to the reason
 * if the group has to stay for now.
 */
export async function deleteOwnGroup(sync: Sync, own: Group): Promise<string | undefined> {
  const { cluster, config } = sync.cloud;
  const holders: string[] = [];
  for (const group of await sync.read(sync.account.groups)) {
    const citing = group.id === own.id ? [] : group.rules.filter(({ source }) => source === own.id);
    const revoke = citing.filter(
      (rule) => config.manageNodeRules && (cluster.includes(group.tags) || isAllTraffic(rule)),
    );
    await applyRules(sync, { group, add: [], revoke });
    if (revoke.length < citing.length) holders.push(group.id);
  }
  if (await sync.deleteOnceFree(deleteGroupStep(own), 'DependencyViolation')) return undefined;
  return holders.length > 0
    ? `security group ${own.id} cannot be deleted; remove the rules that cite it from ${holders.join(', ')}`
    : `security group ${own.id} is waiting for AWS to release its network interfaces`;
}
