import type { Step, Sync } from '../sync.js';
import { syncNodeRules } from './node-access.js';
import type { NodeAccess } from './node-rules.js';
import { findOtherUsers } from './other-users.js';
import { deleteOwnGroup, isDeletable } from './own-group.js';
import { allTrafficFrom, type Group, without } from './rules.js';

interface Attachment {
  readonly access: Omit<NodeAccess, 'wanted' | 'sources'>;
  readonly attached: readonly string[];
  /** In order of preference as the source of the node rule. */
  readonly wanted: readonly string[];
  readonly own: readonly Group[];
  readonly setGroups: (ids: string[]) => Pick<Step, 'api' | 'command'>;
}

const MAX_GROUPS = 5;

/**
 * Gives a load balancer its security groups, and admits one of them to the Nodes. A group that is
 * leaving stays attached until its node rule is gone, so that an interrupted change can find it.
 */
export async function syncAttachment(
  sync: Sync,
  { access, attached, wanted, own, setGroups }: Attachment,
): Promise<void> {
  const groups = await sync.read(sync.account.groups);
  const ownIds = own.map(({ id }) => id);
  const isAdmitted = (source: string): boolean =>
    groups.some(
      ({ id, rules }) =>
        access.nodeGroupIds.has(id) && without([allTrafficFrom(source)], rules).length === 0,
    );
  const isTagged = (id: string): boolean =>
    ownIds.includes(id) ||
    groups.some((group) => group.id === id && sync.cloud.cluster.includes(group.tags));
  // Releases of upstream differ in whether they prefer a tagged group to the first.
  const options = [wanted.find(isTagged), wanted[0]].filter((id) => id !== undefined);
  const source = options.find(isAdmitted) ?? options[0] ?? '';

  // Beside a working group of our own, a leaving group was an extra, and its rules are not ours.
  const isOwnSource = ownIds.includes(source);
  const leaving =
    isOwnSource && isAdmitted(source) ? [] : attached.filter((id) => !wanted.includes(id));
  const both = [...wanted, ...leaving.filter(isAdmitted)];

  let current = attached;
  async function attach(ids: readonly string[]): Promise<void> {
    if (ids.length === current.length && ids.every((id) => current.includes(id))) return;
    await sync.apply({
      action: 'update',
      resource: 'load balancer security groups',
      name: access.loadBalancer,
      before: current,
      after: ids,
      ...setGroups([...ids]),
    });
    current = ids;
  }

  await attach(both.length <= MAX_GROUPS ? both : wanted);
  await syncNodeRules(
    sync,
    { ...access, wanted: [allTrafficFrom(source)], sources: [source, ...leaving] },
    ownIds,
    { revokeFirst: isOwnSource && leaving.length > 0 },
  );
  await attach(wanted);
}

/** Resolves to the reasons why some have to stay for now. */
export async function deleteUnusedGroups(
  sync: Sync,
  loadBalancer: string,
  own: readonly Group[],
  keep: readonly (string | undefined)[],
): Promise<string[]> {
  const unused = own.filter((group) => !keep.includes(group.id) && isDeletable(sync, group));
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
