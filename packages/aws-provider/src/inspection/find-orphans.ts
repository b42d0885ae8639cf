import type { CloudService, ListServices, Orphan } from '@outtree/cloud-provider-api';
import { DENIED } from '../clients/optional-actions.js';
import { deleteClassicStep, deleteNetworkStep } from '../load-balancers/existing.js';
import { purposeOf, unusedMtuRules } from '../load-balancers/groups/node-rules.js';
import { findOtherUsers } from '../load-balancers/groups/other-users.js';
import { deleteGroupStep } from '../load-balancers/groups/own-group.js';
import { type Group, type Rule, ruleText, without } from '../load-balancers/groups/rules.js';
import { ServiceAnnotations } from '../load-balancers/model/annotations.js';
import {
  CLASSIC_GROUP_PREFIX,
  LOAD_BALANCER_NAME,
  loadBalancerName,
  NETWORK_GROUP_DESCRIPTION,
  networkGroupName,
  qualifiedName,
} from '../load-balancers/model/names.js';
import { deleteTargetGroupStep } from '../load-balancers/network/diff.js';
import type { Step, Sync } from '../load-balancers/sync.js';
import { clusterIdsIn, isAnotherControllers, SERVICE_TAG, type Tags } from '../tags.js';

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
  const isGone = (name = ''): boolean =>
    LOAD_BALANCER_NAME.test(name) && !liveNames.has(name) && !others.loadBalancers.has(name);

  const deadGroups = groups.filter(
    (group) =>
      isOurs(sync, group.tags) &&
      !others.groupIds.has(group.id) &&
      !isWanted(sync, group, services) &&
      (group.description === NETWORK_GROUP_DESCRIPTION ||
        (group.name.startsWith(CLASSIC_GROUP_PREFIX) &&
          isGone(group.name.slice(CLASSIC_GROUP_PREFIX.length)))),
  );
  const deadIds = new Set(deadGroups.map(({ id }) => id));

  // In a shared group, a rule may be for another cluster's Service, unless it names our orphan.
  const rules = groups.flatMap((group) => {
    const { cluster, config } = sync.cloud;
    if (!config.manageNodeRules || !cluster.includes(group.tags) || deadIds.has(group.id))
      return [];
    const exclusive = isOurs(sync, group.tags);
    const dead = group.rules.filter((rule) => {
      const { purpose, owner = '' } = purposeOf(rule);
      const ownerGone = exclusive ? isGone(owner) : gone.includes(owner);
      if (purpose === 'client') return ownerGone;
      if (purpose === 'health') return ownerGone && !others.probes.has(ruleText(rule));
      return deadIds.has(rule.source);
    });
    const mtu = exclusive ? unusedMtuRules(without(group.rules, dead)) : [];
    return [...dead, ...mtu].map((rule): Found => {
      const service = balancers.find(({ id }) => id === purposeOf(rule).owner)?.service;
      return {
        resource: 'inbound rule',
        id: `${group.id}: ${ruleText(rule)}`,
        service,
        group,
        rule,
      };
    });
  });

  return [
    ...balancers,
    ...(await orphanedTargetGroups(sync, gone, services)),
    ...rules,
    ...deadGroups.map((group) => ({
      resource: 'security group',
      id: group.id,
      service: serviceOf(group),
      step: deleteGroupStep(group),
    })),
  ];
}

function isOurs({ cloud: { cluster } }: Sync, tags: Tags): boolean {
  return (
    cluster.owns(tags) &&
    clusterIdsIn(tags).every((id) => id === cluster.id) &&
    !isAnotherControllers(tags)
  );
}

function serviceOf(group: Group | undefined): string | undefined {
  return /\((\S+\/\S+)\)$/.exec(group?.description ?? '')?.[1];
}

function isWanted(
  { cloud }: Sync,
  { id, name }: Group,
  services: readonly CloudService[],
): boolean {
  return (
    id === cloud.config.elbSecurityGroup ||
    services.some((service) => {
      const annotations = new ServiceAnnotations(service);
      return (
        annotations.list('security-groups').includes(id) ||
        annotations.list('extra-security-groups').includes(id) ||
        name === networkGroupName(service.metadata, cloud.clusterName).name
      );
    })
  );
}

/** Undefined when the tags cannot be read, which is said as a warning. */
async function readTags(sync: Sync, id: string): Promise<Tags | undefined> {
  const tags = await sync.account.tags.read(id, sync.signal);
  if (tags !== DENIED) return tags;
  sync.cannotApply(
    'PermissionMissing',
    'some load balancers or target groups are left out, because telling whose they are needs the IAM action elasticloadbalancing:DescribeTags',
  );
  return undefined;
}

async function orphanedBalancers(
  sync: Sync,
  groups: readonly Group[],
  liveNames: ReadonlySet<string>,
): Promise<Found[]> {
  const { account, cloud } = sync;
  const candidates = [
    ...(await sync.read(account.classic))
      .filter(({ VPCId }) => VPCId === cloud.vpcId)
      .map((found) => ({ key: found.LoadBalancerName, step: deleteClassicStep(found) })),
    ...(await sync.read(account.network))
      .filter(({ VpcId, Type }) => VpcId === cloud.vpcId && Type === 'network')
      .map((found) => ({ key: found.LoadBalancerArn, step: deleteNetworkStep(found) })),
  ].filter(({ step: { name } }) => LOAD_BALANCER_NAME.test(name) && !liveNames.has(name));

  const verdicts = candidates.map(async ({ key = '', step }): Promise<Found[]> => {
    // A classic load balancer's own security group vouches for it when its tags cannot be read.
    const witness = groups.find(({ name }) => name === CLASSIC_GROUP_PREFIX + step.name);
    const read = witness ? await account.tags.read(key, sync.signal) : await readTags(sync, key);
    const [tags, service] =
      read === DENIED ? [witness?.tags, serviceOf(witness)] : [read, read?.get(SERVICE_TAG)];
    if (!tags || !service || !isOurs(sync, tags)) return [];
    return [{ resource: step.resource, id: step.name, service, step }];
  });
  return (await Promise.all(verdicts)).flat();
}

async function orphanedTargetGroups(
  sync: Sync,
  goneBalancers: readonly string[],
  services: readonly CloudService[],
): Promise<Found[]> {
  const live = new Set(services.map(({ metadata }) => qualifiedName(metadata)));
  const candidates = (await sync.read(sync.account.targetGroups)).filter(
    ({ VpcId, TargetGroupName, LoadBalancerArns = [] }) =>
      VpcId === sync.cloud.vpcId &&
      TargetGroupName?.startsWith('k8s-') &&
      LoadBalancerArns.every((arn) => goneBalancers.includes(arn.split('/').at(-2) ?? '')),
  );
  const verdicts = candidates.map(async (group): Promise<Found[]> => {
    const tags = await readTags(sync, group.TargetGroupArn ?? '');
    const service = tags?.get(SERVICE_TAG);
    // A Service that was recreated under its old name takes over its old target groups.
    if (!tags || !service || !isOurs(sync, tags) || live.has(service)) return [];
    const step = deleteTargetGroupStep(group);
    return [{ resource: step.resource, id: step.name, service, step }];
  });
  return (await Promise.all(verdicts)).flat();
}
