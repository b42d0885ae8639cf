import { doubtGroups } from '../doubts.js';
import { VISIBLE_WITHIN_MS } from '../recent-edits.js';
import type { Step, Sync } from '../sync.js';
import { attachedSource, MAX_GROUPS, planHandover } from './handover.js';
import { syncNodeRules } from './node-access.js';
import { bridgeRules, type NodeAccess } from './node-rules.js';
import { findOtherUsers } from './other-users.js';
import { deleteOwnGroup } from './own-group.js';
import type { Group } from './rules.js';
import { isSameGroups, lacksDescription, unusedGroups } from './sharing.js';

export interface Attachment {
  readonly name: string;
  readonly access: Omit<NodeAccess, 'wanted' | 'sources'>;
  readonly attached: readonly string[];
  /** In order of preference as the source of the node rule. */
  readonly wanted: readonly string[];
  /** False to leave the groups as they are, and follow only the Nodes. */
  readonly mayChange: boolean;
  readonly own: readonly Group[];
  /** The node rules by which traffic that has passed this group is admitted. */
  readonly rulesFor: (source: string) => Pick<NodeAccess, 'wanted' | 'tolerated'>;
  readonly setGroups: (ids: string[]) => Pick<Step, 'api' | 'command'>;
}

/**
 * Gives a load balancer its security groups, and admits one of them to the Nodes. If the groups
 * cannot be changed, the Nodes admit one that it has. Resolves to those that it has in the end.
 */
export async function syncAttachment(
  sync: Sync,
  attachment: Attachment,
): Promise<readonly string[]> {
  const { name, access, wanted, mayChange, own, rulesFor, setGroups } = attachment;
  let current = attachment.attached;
  async function attach(ids: readonly string[]): Promise<void> {
    if (isSameGroups(ids, current)) return;
    const lost = current.filter((id) => !ids.includes(id));
    await sync.apply({
      action: 'update',
      resource: 'load balancer security groups',
      name,
      before: current,
      after: ids,
      removes: lost.length > 0,
      ...setGroups([...ids]),
    });
    for (const id of lost) sync.history.detachedAt.set(id, sync.now);
    current = ids;
  }
  if (mayChange && (await sync.part(() => handOver(sync, attachment, attach)))) return current;

  const ownIds = own.map(({ id }) => id);
  const source = attachedSource(
    { attached: current, wanted, own: ownIds, ofNodes: access.nodeGroupIds },
    await sync.read(sync.account.groups),
    sync.cloud.cluster,
  );
  if (source)
    await syncNodeRules(sync, { ...access, ...rulesFor(source), sources: [source] }, ownIds);
  return current;
}

/** Resolves once the Nodes' rules have had their turn. A group stays while some Node admits no other. */
async function handOver(
  sync: Sync,
  { access, attached, wanted, own, rulesFor }: Attachment,
  attach: (ids: readonly string[]) => Promise<void>,
): Promise<true> {
  const ownIds = own.map(({ id }) => id);
  const groups = await sync.read(sync.account.groups);
  const { source, leaving, meanwhile, needsBridge } = planHandover(
    { attached, wanted, own: ownIds, ofNodes: access.nodeGroupIds },
    groups,
    sync.cloud.cluster,
  );
  const admit = async (
    rules: ReturnType<typeof rulesFor>,
    sources: readonly string[],
  ): Promise<boolean> =>
    (await syncNodeRules(sync, { ...access, ...rules, sources }, ownIds)).length === 0;
  const rules = rulesFor(source);

  // A list that lags still shows what we have just detached, and that must not come back.
  const isLagging = (id: string): boolean =>
    sync.now - (sync.history.detachedAt.get(id) ?? -Infinity) < VISIBLE_WITHIN_MS;
  const surplus = attached.filter((id) => !wanted.includes(id) && !isLagging(id));
  const doubt = doubtGroups(surplus, sync.intent);
  if (doubt) {
    // Someone else attached these, so the node rules that cite them are not ours either.
    if (wanted.length + surplus.length <= MAX_GROUPS) await attach([...wanted, ...surplus]);
    if (await admit(rules, [source])) await sync.unlessHeld(doubt, () => attach(wanted));
    return true;
  }
  await attach(meanwhile);
  const sources = [source, ...leaving];
  const bridge = { wanted: bridgeRules(source, access.loadBalancer) };
  const isBridged = needsBridge || lacksDescription(rules.wanted, groups, access.nodeGroupIds);
  if (isBridged && !(await admit(bridge, sources))) return true;
  if (await admit(rules, sources)) await sync.part(() => attach(wanted));
  return true;
}

/** Resolves to the reasons why some have to stay for now. */
export async function deleteUnusedGroups(
  sync: Sync,
  loadBalancers: readonly string[],
  own: readonly Group[],
  keep: readonly (string | undefined)[],
): Promise<string[]> {
  const unused = unusedGroups(own, keep, sync.cloud.cluster);
  if (unused.length === 0) return [];
  if (sync.changed) sync.refresh();
  const [others] = await Promise.all([
    findOtherUsers(sync, loadBalancers, { withProbes: false }),
    sync.read(sync.account.groups),
  ]);
  const obstacles: string[] = [];
  for (const group of unused) {
    if (others.groupIds.has(group.id)) {
      const message = `security group ${group.id} is kept, because another load balancer uses it`;
      sync.call.warn({ reason: 'SecurityGroupInUse', message });
      continue;
    }
    const obstacle = await sync.part(() => deleteOwnGroup(sync, group));
    if (obstacle) obstacles.push(obstacle);
  }
  return obstacles;
}
