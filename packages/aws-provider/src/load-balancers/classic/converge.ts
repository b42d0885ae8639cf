import {
  CreateLoadBalancerCommand,
  ApplySecurityGroupsToLoadBalancerCommand,
  DescribeLoadBalancerAttributesCommand,
  type LoadBalancerDescription,
} from '@aws-sdk/client-elastic-load-balancing';
import { toAwsTags } from '../../tags.js';
import { backendIds } from '../backends.js';
import { doubtBackends, doubtSubnets } from '../doubts.js';
import { type Goal, ipv4Ranges, type Prepared } from '../goal.js';
import { deleteUnusedGroups, syncAttachment } from '../groups/attachment.js';
import { findNodeGroups } from '../groups/node-access.js';
import { ensureOwnGroup, findOwnGroups } from '../groups/own-group.js';
import type { Group } from '../groups/rules.js';
import type { ClassicModel } from '../model/classic.js';
import { classicGroupName } from '../model/names.js';
import { findPlacement, type Placement } from '../placement.js';
import type { Sync } from '../sync.js';
import { creationTags, syncUserTags } from '../user-tags.js';
import {
  diffAttributes,
  diffHealthCheck,
  diffInstances,
  diffProxyProtocol,
  diffSubnets,
  diffTlsPolicy,
  INITIAL_ATTRIBUTES,
} from './diff.js';
import { listenerText, syncListeners } from './listeners.js';

export async function prepareClassic(
  sync: Sync,
  goal: Goal<ClassicModel>,
  existing: LoadBalancerDescription | undefined,
): Promise<Prepared> {
  const instanceIds = new Set(existing?.Instances?.flatMap((found) => found.InstanceId ?? []));
  const internal = existing?.Scheme === 'internal';
  const current = existing && { internal, subnetIds: existing.Subnets ?? [], instanceIds };
  const placement = await findPlacement(sync, goal.model, goal.nodes, current);
  return () => converge(sync, goal, existing, placement, instanceIds);
}

async function converge(
  sync: Sync,
  { model, backendsOnly }: Goal<ClassicModel>,
  existing: LoadBalancerDescription | undefined,
  placement: Placement,
  registered: ReadonlySet<string>,
): Promise<string | undefined> {
  const { name } = model;
  const { elbSecurityGroup } = sync.cloud.config;
  const given = model.securityGroups.length > 0 ? model.securityGroups : elbSecurityGroup;
  const naming = classicGroupName(model.service);
  const own = await findOwnGroups(sync, model.service);
  const found = own.find((group) => group.name === naming.name);
  const ensureGroup = async (): Promise<Group> =>
    backendsOnly && found
      ? found
      : ensureOwnGroup(sync, model, naming, found, ipv4Ranges(sync, model, 'a classic ELB'));
  const ownGroup = given ? undefined : await ensureGroup();
  const groupIds = [...new Set([given ?? ownGroup?.id ?? [], model.extraSecurityGroups].flat())];

  const subnetIds = placement.subnets.map(({ id }) => id);
  const actual = existing ?? (await create(sync, model, subnetIds, groupIds));
  await syncAttachment(sync, {
    access: { loadBalancer: name, ...(await findNodeGroups(sync, placement)) },
    attached: actual.SecurityGroups ?? [],
    wanted: groupIds,
    own: ownGroup && !found ? [...own, ownGroup] : own,
    setGroups: (SecurityGroups) => ({
      api: 'elb',
      command: new ApplySecurityGroupsToLoadBalancerCommand({
        LoadBalancerName: name,
        SecurityGroups,
      }),
    }),
  });

  if (!backendsOnly) {
    const renewedPorts = await syncListeners(sync, model, actual);
    await sync.applyAll([
      ...diffTlsPolicy(model, actual, renewedPorts),
      ...diffProxyProtocol(model, actual),
      ...diffHealthCheck(model, actual.HealthCheck),
    ]);
  }
  await syncInstances(sync, name, registered, placement);
  if (existing) await syncSubnets(sync, model, placement);
  if (backendsOnly) return actual.DNSName;

  if (existing) {
    const command = new DescribeLoadBalancerAttributesCommand({ LoadBalancerName: name });
    const reply = await sync.cloud.clients.elb.send(command, sync.signal);
    await sync.applyAll(diffAttributes(model, reply.LoadBalancerAttributes));
    await syncUserTags(sync, model, { resource: 'load balancer', name, id: name }, [], ownGroup);
  } else {
    await sync.applyAll(diffAttributes(model, INITIAL_ATTRIBUTES));
  }
  for (const obstacle of await deleteUnusedGroups(sync, name, own, groupIds)) {
    sync.cannotApply('CleanupPending', obstacle);
  }
  return actual.DNSName;
}

async function syncInstances(
  sync: Sync,
  name: string,
  registered: ReadonlySet<string>,
  { backends, strangers }: Placement,
): Promise<void> {
  const ids = strangers.map(({ id }) => id);
  await sync.applyAll(diffInstances(name, registered, [...backendIds(backends), ...ids]));
  await sync.unlessHeld(doubtBackends(ids), () =>
    sync.applyAll(diffInstances(name, new Set(ids), [])),
  );
}

async function syncSubnets(
  sync: Sync,
  model: ClassicModel,
  { subnets, currentSubnets }: Placement,
): Promise<void> {
  const wanted = subnets.map(({ id }) => id);
  const leaving = currentSubnets.map(({ id }) => id).filter((id) => !wanted.includes(id));
  const { steps, stuck } = diffSubnets(model.name, currentSubnets, subnets);
  await sync.unlessHeld(doubtSubnets(leaving, model, sync.intent), () => sync.applyAll(steps));
  if (!stuck) return;
  sync.cannotApply(
    'SubnetsNotChanged',
    `AWS cannot swap a load balancer's only subnet for ${wanted.join()} in the same zone; add a subnet in another zone first`,
  );
}

async function create(
  sync: Sync,
  model: ClassicModel,
  Subnets: string[],
  SecurityGroups: string[],
): Promise<LoadBalancerDescription> {
  const tags = creationTags(sync, model);
  const Scheme = model.internal ? 'internal' : 'internet-facing';
  const reply = await sync.create({
    action: 'create',
    resource: 'classic load balancer',
    name: model.name,
    after: {
      scheme: Scheme,
      listeners: model.listeners.map(listenerText),
      subnets: Subnets,
      securityGroups: SecurityGroups,
      tags: Object.fromEntries(tags),
    },
    api: 'elb',
    command: new CreateLoadBalancerCommand({
      LoadBalancerName: model.name,
      Scheme: model.internal ? Scheme : undefined,
      Listeners: [...model.listeners],
      Subnets,
      SecurityGroups,
      Tags: toAwsTags(tags),
    }),
  });
  const ListenerDescriptions = model.listeners.map((Listener) => ({ Listener }));
  return { DNSName: reply?.DNSName, SecurityGroups, ListenerDescriptions };
}
