import type { CloudService, ListServices, Orphan } from '@outtree/cloud-provider-api';
import { DENIED } from '../clients/optional-actions.js';
import { purposeOf } from '../load-balancers/groups/node-rules.js';
import { findOtherUsers } from '../load-balancers/groups/other-users.js';
import { deleteGroupStep } from '../load-balancers/groups/own-group.js';
import { type Group, type Rule, ruleText } from '../load-balancers/groups/rules.js';
import { loadBalancerName } from '../load-balancers/model/names.js';
import { deleteTargetGroupStep } from '../load-balancers/network/diff.js';
import type { Step, Sync } from '../load-balancers/sync.js';
import { candidateBalancers, candidateTargetGroups, goneAmong } from './orphan-candidates.js';
import {
  isOrphanedGroup,
  orphanedRules,
  serviceByGroup,
  serviceByTags,
} from './orphan-evidence.js';

/** An orphan, and how to remove it. */
export type Found = Orphan &
  ({ readonly step: Step } | { readonly group: Group; readonly rule: Rule });

/** In an order in which they can be deleted. */
export async function findOrphans(sync: Sync, listServices: ListServices): Promise<Found[]> {
  const { account } = sync;
  // The sync keeps these lists, so all that is judged below is older than the list of Services.
  const [groups] = await Promise.all([
    sync.read(account.groups),
    sync.read(account.classic),
    sync.read(account.network),
    sync.read(account.targetGroups),
  ]);
  const services = await listServices();
  const liveNames = new Set(services.map(({ metadata }) => loadBalancerName(metadata)));

  const balancers = await orphanedBalancers(sync, groups, liveNames);
  const gone = balancers.map(({ id }) => id);
  const others = await findOtherUsers(sync, gone, { withProbes: true });
  const survey = { context: sync.cloud, services, liveNames, orphanedNames: gone, others };
  const deadGroups = groups.filter((group) => isOrphanedGroup(group, survey));
  const deadIds = new Set(deadGroups.map(({ id }) => id));
  const rules = groups.flatMap((group) =>
    orphanedRules(group, deadIds, survey).map((rule): Found => {
      const service = balancers.find(({ id }) => id === purposeOf(rule).owner)?.service;
      return {
        resource: 'inbound rule',
        id: `${group.id}: ${ruleText(rule)}`,
        service,
        group,
        rule,
      };
    }),
  );

  return [
    ...balancers,
    ...(await orphanedTargetGroups(sync, gone, services)),
    ...rules,
    ...deadGroups.map((group) => ({
      resource: 'security group',
      id: group.id,
      service: serviceByGroup(group, sync.cloud.cluster),
      step: deleteGroupStep(group),
    })),
  ];
}

/** Undefined too when the tags cannot be read, which is said as a warning. */
async function readService(sync: Sync, id: string): Promise<string | undefined> {
  const tags = await sync.account.tags.read(id, sync.signal);
  if (tags !== DENIED) return serviceByTags(tags, sync.cloud.cluster);
  sync.cannotApply(
    'PermissionMissing',
    'some load balancers or target groups are left out, because telling whose they are needs the IAM action elasticloadbalancing:DescribeTags',
  );
  return undefined;
}

/** A classic load balancer's own security group vouches for it when its tags cannot be read. */
async function readWitnessed(sync: Sync, id: string, witness: Group): Promise<string | undefined> {
  const { cluster } = sync.cloud;
  const tags = await sync.account.tags.read(id, sync.signal);
  return tags === DENIED ? serviceByGroup(witness, cluster) : serviceByTags(tags, cluster);
}

async function orphanedBalancers(
  sync: Sync,
  groups: readonly Group[],
  liveNames: ReadonlySet<string>,
): Promise<Found[]> {
  const { account, cloud } = sync;
  const [classic, network] = [await sync.read(account.classic), await sync.read(account.network)];
  const candidates = candidateBalancers({ classic, network, groups }, cloud.vpcId, liveNames);
  const verdicts = candidates.map(async ({ key = '', step, witness }): Promise<Found[]> => {
    const service = await (witness ? readWitnessed(sync, key, witness) : readService(sync, key));
    return service ? [{ resource: step.resource, id: step.name, service, step }] : [];
  });
  return (await Promise.all(verdicts)).flat();
}

async function orphanedTargetGroups(
  sync: Sync,
  goneBalancers: readonly string[],
  services: readonly CloudService[],
): Promise<Found[]> {
  const isGone = goneAmong(services);
  const all = await sync.read(sync.account.targetGroups);
  const candidates = candidateTargetGroups(all, sync.cloud.vpcId, goneBalancers);
  const verdicts = candidates.map(async (group): Promise<Found[]> => {
    const service = await readService(sync, group.TargetGroupArn ?? '');
    if (!isGone(service)) return [];
    const step = deleteTargetGroupStep(group);
    return [{ resource: step.resource, id: step.name, service, step }];
  });
  return (await Promise.all(verdicts)).flat();
}
