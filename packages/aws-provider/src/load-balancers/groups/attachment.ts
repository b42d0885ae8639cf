import { doubtGroups } from '../doubts.js';
import type { Step, Sync } from '../sync.js';
import { VISIBLE_WITHIN_MS } from '../teardown-rules.js';
import { MAX_GROUPS, planHandover } from './handover.js';
import { syncNodeRules } from './node-access.js';
import type { NodeAccess } from './node-rules.js';
import { findOtherUsers } from './other-users.js';
import { deleteOwnGroup } from './own-group.js';
import { allTrafficFrom, type Group } from './rules.js';
import { isSameGroups, unusedGroups } from './sharing.js';

interface Attachment {
  readonly access: Omit<NodeAccess, 'wanted' | 'sources'>;
  readonly attached: readonly string[];
  /** In order of preference as the source of the node rule. */
  readonly wanted: readonly string[];
  readonly own: readonly Group[];
  readonly setGroups: (ids: string[]) => Pick<Step, 'api' | 'command'>;
}

/** Gives a load balancer its security groups, and admits one of them to the Nodes. */
export async function syncAttachment(
  sync: Sync,
  { access, attached, wanted, own, setGroups }: Attachment,
): Promise<void> {
  const ownIds = own.map(({ id }) => id);
  const { source, leaving, meanwhile, revokeFirst } = planHandover(
    { attached, wanted, own: ownIds, ofNodes: access.nodeGroupIds },
    await sync.read(sync.account.groups),
    sync.cloud.cluster,
  );

  const { detachedAt } = sync.history;
  const { clock } = sync.cloud;
  let current = attached;
  async function attach(ids: readonly string[]): Promise<void> {
    if (isSameGroups(ids, current)) return;
    const lost = current.filter((id) => !ids.includes(id));
    await sync.apply({
      action: 'update',
      resource: 'load balancer security groups',
      name: access.loadBalancer,
      before: current,
      after: ids,
      removes: lost.length > 0,
      ...setGroups([...ids]),
    });
    for (const id of lost) detachedAt.set(id, clock.monotonic());
    current = ids;
  }

  const admitted = { ...access, wanted: [allTrafficFrom(source)], sources: [source] };
  // A list that lags still shows what we have just detached, and that must not come back.
  const isLagging = (id: string): boolean =>
    clock.monotonic() - (detachedAt.get(id) ?? -Infinity) < VISIBLE_WITHIN_MS;
  const surplus = attached.filter((id) => !wanted.includes(id) && !isLagging(id));
  const doubt = doubtGroups(surplus, sync.intent);
  if (doubt) {
    // Someone else attached these, so the node rules that cite them are not ours either.
    if (wanted.length + surplus.length <= MAX_GROUPS) await attach([...wanted, ...surplus]);
    await syncNodeRules(sync, admitted, ownIds);
    await sync.unlessHeld(doubt, () => attach(wanted));
    return;
  }
  await attach(meanwhile);
  await syncNodeRules(sync, { ...admitted, sources: [source, ...leaving] }, ownIds, {
    revokeFirst,
  });
  await attach(wanted);
}

/** Resolves to the reasons why some have to stay for now. */
export async function deleteUnusedGroups(
  sync: Sync,
  loadBalancer: string,
  own: readonly Group[],
  keep: readonly (string | undefined)[],
): Promise<string[]> {
  const unused = unusedGroups(own, keep, sync.cloud.cluster);
  if (unused.length === 0) return [];
  sync.refresh();
  const [others] = await Promise.all([
    findOtherUsers(sync, [loadBalancer], { withProbes: false }),
    sync.read(sync.account.groups),
  ]);
  const obstacles: string[] = [];
  for (const group of unused) {
    if (others.groupIds.has(group.id)) {
      const message = `security group ${group.id} is kept, because another load balancer uses it`;
      sync.call.warn({ reason: 'SecurityGroupInUse', message });
      continue;
    }
    const obstacle = await deleteOwnGroup(sync, group);
    if (obstacle) obstacles.push(obstacle);
  }
  return obstacles;
}
