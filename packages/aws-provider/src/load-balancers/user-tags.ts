import { CreateTagsCommand, DeleteTagsCommand } from '@aws-sdk/client-ec2';
import {
  AddTagsCommand as AddClassicTagsCommand,
  RemoveTagsCommand as RemoveClassicTagsCommand,
} from '@aws-sdk/client-elastic-load-balancing';
import { AddTagsCommand, RemoveTagsCommand } from '@aws-sdk/client-elastic-load-balancing-v2';
import { DENIED } from '../clients/optional-actions.js';
import { SERVICE_TAG, type Tags, toAwsTags } from '../tags.js';
import type { Group } from './groups/rules.js';
import type { CommonModel } from './model/common.js';
import { qualifiedName } from './model/names.js';
import type { Step, Sync } from './sync.js';
import { diffTags, journalOf, type TagDiff } from './tag-diff.js';
import { isArn } from './tag-reader.js';

export interface Taggable {
  readonly resource: string;
  readonly name: string;
  /** A classic load balancer's name, a security group's ID, or an ARN. */
  readonly id: string;
}

interface Diff extends TagDiff {
  readonly target: Taggable;
}

/** On the load balancer while tags are being removed, so that a restart can finish the job. */
const REMOVING_TAG = 'outtree/removing-tags';

/** The tags of a new load balancer, listener or target group. */
export function creationTags(
  { cloud }: Sync,
  { userTags = new Map(), service }: CommonModel,
): Tags {
  return new Map([...userTags, [SERVICE_TAG, qualifiedName(service)], ...cloud.cluster.owned]);
}

/** Makes existing resources follow `additional-resource-tags`. */
export async function syncUserTags(
  sync: Sync,
  { userTags }: CommonModel,
  loadBalancer: Taggable,
  parts: readonly Taggable[],
  ownGroup: Group | undefined,
): Promise<void> {
  if (!userTags) return;
  const applied = await followTags(sync, userTags, loadBalancer, parts, ownGroup);
  if (!sync.isHypothetical) sync.history.userTags = applied;
}

/** Resolves to the values that the load balancer then has for the wanted keys. */
async function followTags(
  sync: Sync,
  wanted: Tags,
  loadBalancer: Taggable,
  parts: readonly Taggable[],
  ownGroup: Group | undefined,
): Promise<Tags> {
  const previous = sync.history.userTags;
  if (previous?.size === 0 && wanted.size === 0) return wanted;

  // Unread tags are taken to be what was last asked for, or else what the security group shows.
  const assumed = previous ?? ownGroup?.tags ?? wanted;
  const found = await Promise.all(
    [...parts, loadBalancer].map(async (target) => {
      const tags = await sync.account.tags.read(target.id, sync.signal);
      return { target, tags: tags === DENIED ? assumed : tags };
    }),
  );
  const present = found.at(-1)?.tags ?? assumed;
  const journal = present.get(REMOVING_TAG);
  if (ownGroup) {
    const { id, name, tags } = ownGroup;
    found.push({ target: { resource: 'security group', id, name }, tags });
  }
  const all = found.map(({ target, tags }) => ({
    target,
    ...diffTags(tags, wanted, previous, journal),
    // Older releases of upstream leave listeners untagged, which alone is no reason to write.
    inherited: target.resource === 'listener' && tags.size === 0,
  }));
  const differs = ({ inherited, add, remove }: (typeof all)[number]): boolean =>
    !inherited && add.size + remove.length > 0;
  // After creation upstream tags only a classic ELB itself. A journal shows that we saw an edit.
  const isFollowed = ({ target }: Diff): boolean => target === loadBalancer && !isArn(target.id);
  const isMissed = journal === undefined && all.some((diff) => !isFollowed(diff) && differs(diff));
  const diffs = sync.holdsBack('additional-resource-tags', isMissed) ? all.filter(isFollowed) : all;
  if (diffs.length === 0) return new Map([...present].filter(([key]) => wanted.has(key)));
  if (diffs.some(differs) || journal !== undefined)
    await applyDiffs(sync, loadBalancer, diffs, journal !== undefined);
  return wanted;
}

async function applyDiffs(
  sync: Sync,
  loadBalancer: Taggable,
  diffs: readonly Diff[],
  hasJournal: boolean,
): Promise<void> {
  const removed = [...new Set(diffs.flatMap(({ remove }) => remove))];
  const canRemove = removed.length > 0 && (await beginRemoval(sync, loadBalancer, removed));
  // Removals go first, because a resource may have no room for further tags.
  for (const { target, remove } of diffs)
    if (canRemove && remove.length > 0) await removeTags(sync, target, remove);
  if (canRemove || hasJournal) await removeTags(sync, loadBalancer, [REMOVING_TAG]);
  for (const { target, add } of diffs) if (add.size > 0) await sync.apply(addStep(target, add));
}

/** Finds out that removal is allowed before it leaves a note that only removal can take away. */
async function beginRemoval(sync: Sync, loadBalancer: Taggable, keys: string[]): Promise<boolean> {
  const isKnownToWork = await removeTags(sync, loadBalancer, [`${REMOVING_TAG}-check`]);
  if (isKnownToWork) {
    const note = addStep(loadBalancer, new Map([[REMOVING_TAG, journalOf(keys)]]));
    await sync.apply({ ...note, doneIf: ['TooManyTags'] });
  }
  return isKnownToWork;
}

async function removeTags(sync: Sync, target: Taggable, keys: string[]): Promise<boolean> {
  const step = removeStep(target, keys);
  const action = step.api === 'ec2' ? 'ec2:DeleteTags' : 'elasticloadbalancing:RemoveTags';
  const feature = 'the removal of tags that have left additional-resource-tags';
  return (await sync.cloud.optional.attemptOne(action, feature, () => sync.apply(step))) !== DENIED;
}

function addStep({ resource, name, id }: Taggable, tags: Tags): Step {
  const after = Object.fromEntries(tags);
  const change = { action: 'update', resource: `${resource} tags`, name, after } as const;
  const Tags = toAwsTags(tags);
  if (id.startsWith('sg-')) {
    return { ...change, api: 'ec2', command: new CreateTagsCommand({ Resources: [id], Tags }) };
  }
  return isArn(id)
    ? { ...change, api: 'elbv2', command: new AddTagsCommand({ ResourceArns: [id], Tags }) }
    : {
        ...change,
        api: 'elb',
        command: new AddClassicTagsCommand({ LoadBalancerNames: [id], Tags }),
      };
}

function removeStep({ resource, name, id }: Taggable, TagKeys: string[]): Step {
  const change = {
    action: 'delete',
    resource: `${resource} tags`,
    name,
    before: TagKeys,
    removes: false,
  } as const;
  const Tags = TagKeys.map((Key) => ({ Key }));
  if (id.startsWith('sg-')) {
    return { ...change, api: 'ec2', command: new DeleteTagsCommand({ Resources: [id], Tags }) };
  }
  return isArn(id)
    ? {
        ...change,
        api: 'elbv2',
        command: new RemoveTagsCommand({ ResourceArns: [id], TagKeys }),
      }
    : {
        ...change,
        api: 'elb',
        command: new RemoveClassicTagsCommand({ LoadBalancerNames: [id], Tags }),
      };
}
