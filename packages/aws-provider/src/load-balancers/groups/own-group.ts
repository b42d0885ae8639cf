import {
  CreateSecurityGroupCommand,
  CreateTagsCommand,
  DeleteSecurityGroupCommand,
} from '@aws-sdk/client-ec2';
import { toAwsTags } from '../../tags.js';
import type { CommonModel } from '../model/common.js';
import type { GroupName, ServiceIdentity } from '../model/names.js';
import type { Step, Sync } from '../sync.js';
import { applyRules } from './apply-rules.js';
import { citationsOf, diffOwnGroup, ownGroupsAmong } from './ownership.js';
import { afterChange, type Group } from './rules.js';

export async function findOwnGroups(
  sync: Sync,
  service: ServiceIdentity,
  attached: readonly string[] = [],
): Promise<Group[]> {
  const own = ownGroupsAmong(await sync.read(sync.account.groups), service, attached, sync.cloud);
  sync.sawInList(...own.map(({ name }) => name));
  return own;
}

/** What a load balancer's own security group should admit. */
export interface Opening {
  /** Absent if the Service's are invalid, so that the rules stay as they are. */
  readonly sources: readonly string[] | undefined;
  /** Ports that the Service has dropped, and that serve until their successors do. */
  readonly lingering: readonly (number | undefined)[];
}

/** Rejects unless the group has every rule that it should, and so is fit to be attached. */
export async function ensureOwnGroup(
  sync: Sync,
  model: CommonModel,
  naming: GroupName,
  existing: Group | undefined,
  { sources, lingering }: Opening,
): Promise<Group | undefined> {
  if (!sources) return undefined;
  const group = existing ?? (await createGroup(sync, model, naming));
  const { cluster } = sync.cloud;
  if (!cluster.includes(group.tags)) {
    await sync.part(() =>
      sync.apply({
        action: 'update',
        resource: 'security group tags',
        name: group.name,
        after: Object.fromEntries(cluster.owned),
        api: 'ec2',
        command: new CreateTagsCommand({ Resources: [group.id], Tags: toAwsTags(cluster.owned) }),
      }),
    );
  }
  const change = diffOwnGroup(group, model.ports, sources, lingering);
  await applyRules(sync, change);
  return afterChange(change);
}

/** Closes the ports that were left open for listeners which have gone since. */
export async function closePorts(
  sync: Sync,
  { ports }: CommonModel,
  group: Group | undefined,
  { sources, lingering }: Opening,
): Promise<void> {
  if (group && sources) await applyRules(sync, diffOwnGroup(group, ports, sources, lingering));
}

async function createGroup(
  sync: Sync,
  { userTags = new Map() }: CommonModel,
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

export function deleteGroupStep({ id, name }: Group): Step {
  return {
    action: 'delete',
    resource: 'security group',
    name,
    // AWS refuses while anything uses it.
    removes: false,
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
  const { changes, holders } = citationsOf(own, await sync.read(sync.account.groups), sync.cloud);
  for (const change of changes) await applyRules(sync, change);
  if (await sync.deleteOnceFree(deleteGroupStep(own), 'DependencyViolation')) return undefined;
  return holders.length > 0
    ? `security group ${own.id} cannot be deleted; remove the rules that cite it from ${holders.join(', ')}`
    : `security group ${own.id} is waiting for AWS to release its network interfaces`;
}
