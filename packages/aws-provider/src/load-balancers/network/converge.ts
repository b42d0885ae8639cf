import {
  type LoadBalancer,
  SetSecurityGroupsCommand,
  type SubnetMapping,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { doubtBackends } from '../doubts.js';
import { type Goal, ipv4Ranges, type Prepared } from '../goal.js';
import { applyRules } from '../groups/apply-rules.js';
import { deleteUnusedGroups, syncAttachment } from '../groups/attachment.js';
import { diffAlone, findNodeGroups, syncNodeRules } from '../groups/node-access.js';
import { type NodeAccess, probedPort, rulesByAddress } from '../groups/node-rules.js';
import { ensureOwnGroup, findOwnGroups } from '../groups/own-group.js';
import { NETWORK_GROUP_DESCRIPTION, networkGroupName } from '../model/names.js';
import type { NetworkModel } from '../model/network.js';
import { ANY_IPV4, ANY_IPV6, isIpv6Range } from '../model/source-ranges.js';
import { findPlacement, type Placement } from '../placement.js';
import type { Sync } from '../sync.js';
import { creationTags, syncUserTags, type Taggable } from '../user-tags.js';
import { subnetMappings } from './addressing.js';
import { createBalancer, growSubnets, setAddressType, syncAttributes } from './balancer.js';
import { deleteListenerStep, deleteTargetGroupStep, diffListener, diffTargets } from './diff.js';
import { chooseExposure } from './exposure.js';
import { type ObservedNetwork, observeNetwork } from './observe.js';
import { ownTargetGroups } from './ownership.js';
import {
  createTargetGroup,
  eligibleTargets,
  syncProbe,
  syncTargetGroupAttributes,
} from './target-groups.js';

interface Facts {
  readonly existing: LoadBalancer | undefined;
  readonly observed: ObservedNetwork;
  readonly placement: Placement;
  readonly mappings: SubnetMapping[];
}

export async function prepareNetwork(
  sync: Sync,
  goal: Goal<NetworkModel>,
  existing: LoadBalancer | undefined,
): Promise<Prepared> {
  const observed = await observeNetwork(sync, goal.model, existing);
  const current = existing && {
    internal: existing.Scheme === 'internal',
    subnetIds: existing.AvailabilityZones?.flatMap((zone) => zone.SubnetId ?? []) ?? [],
    instanceIds: observed.targetIds,
  };
  const placement = await findPlacement(sync, goal.model, goal.nodes, current);
  const mappings = existing ? [] : subnetMappings(goal.model, placement.subnets);
  return () => converge(sync, goal, { existing, observed, placement, mappings });
}

async function converge(
  sync: Sync,
  goal: Goal<NetworkModel>,
  facts: Facts,
): Promise<string | undefined> {
  const { model } = goal;
  const { existing, observed, placement, mappings } = facts;
  const attached = existing?.SecurityGroups ?? [];
  const own = await findOwnGroups(sync, model.service, attached);
  const made = own.filter(({ description }) => description === NETWORK_GROUP_DESCRIPTION);
  const found = made.find(({ id }) => attached.includes(id)) ?? made[0];
  const previous = sync.history.model;
  const { groups, dualStack, unapplied } = chooseExposure(model, {
    existing,
    subnets: existing ? placement.currentSubnets : placement.subnets,
    managedMode: sync.cloud.config.managedNlbGroups,
    hasOwnGroupAttached: found !== undefined && attached.includes(found.id),
    wantedIpv6: previous?.kind === 'network' && previous.wantsIpv6,
  });
  sync.unapplied.push(...unapplied);

  const anywhere = model.sourceRanges.length > 0 ? model.sourceRanges : [ANY_IPV4, ANY_IPV6];
  const ranges = dualStack ? anywhere : ipv4Ranges(sync, model, 'this NLB');
  const naming = networkGroupName(model.service, sync.cloud.clusterName);
  const ownGroup =
    groups === 'own' ? await ensureOwnGroup(sync, model, naming, found, ranges) : undefined;
  const groupIds = ownGroup
    ? [ownGroup.id]
    : [...(groups === 'given' ? model.securityGroups : attached)];

  const actual = existing ?? (await createBalancer(sync, model, { mappings, groupIds, dualStack }));
  if (existing) await setAddressType(sync, model, existing, dualStack);
  const subnets = existing
    ? await growSubnets(sync, model, existing, placement)
    : placement.subnets;

  const access = {
    loadBalancer: model.name,
    ...(await findNodeGroups(sync, placement)),
    probePorts: observed.attached.map((group) =>
      probedPort(group.HealthCheckPort, group.Port ?? 0),
    ),
  };
  const byAddress: NodeAccess = {
    ...access,
    ...rulesByAddress(
      model,
      ranges.filter((range) => !isIpv6Range(range)),
      subnets.flatMap(({ cidr }) => cidr ?? []),
    ),
    sources: [],
    keepsProbes: placement.currentSubnets.length < (existing?.AvailabilityZones?.length ?? 0),
  };
  const regrouped =
    groupIds.length !== attached.length || groupIds.some((id) => !attached.includes(id));
  if (groups === 'untouched' || (!regrouped && (await isInPlace(sync, byAddress)))) {
    await openNewPorts(sync, byAddress, observed);
    await syncPorts(sync, goal, actual, facts);
    await syncNodeRules(sync, byAddress, []);
  } else {
    const { LoadBalancerArn } = actual;
    await syncAttachment(sync, {
      access,
      attached: actual.SecurityGroups ?? [],
      wanted: groupIds,
      own: ownGroup && !found ? [...own, ownGroup] : own,
      setGroups: (SecurityGroups) => ({
        api: 'elbv2',
        command: new SetSecurityGroupsCommand({ LoadBalancerArn, SecurityGroups }),
      }),
    });
    await syncPorts(sync, goal, actual, facts);
  }
  if (goal.backendsOnly) return actual.DNSName;

  await syncAttributes(sync, model, actual, !existing);
  if (existing) {
    const { LoadBalancerArn: id = '' } = existing;
    const self = { resource: 'load balancer', name: model.name, id };
    await syncUserTags(sync, model, self, taggableParts(model, observed), ownGroup);
    for (const group of await ownTargetGroups(sync, model.service, observed.unmatched, id)) {
      if (await sync.deleteOnceFree(deleteTargetGroupStep(group), 'ResourceInUse')) continue;
      sync.cannotApply(
        'CleanupPending',
        `target group ${group.TargetGroupName ?? ''} is still in use`,
      );
    }
  }
  for (const obstacle of await deleteUnusedGroups(sync, model.name, own, groupIds)) {
    sync.cannotApply('CleanupPending', obstacle);
  }
  if (actual.State?.Code !== 'failed') return actual.DNSName;
  const reason = actual.State.Reason ?? 'no reason given';
  sync.cannotApply(
    'LoadBalancerFailed',
    `AWS could not set up the NLB (${reason}); delete it in AWS`,
  );
  return undefined;
}

/** Upstream writes rules by address even for an NLB with a group. They stay until one must change. */
async function isInPlace(sync: Sync, byAddress: NodeAccess): Promise<boolean> {
  const { nodeGroupIds, wanted } = byAddress;
  return (
    nodeGroupIds.size > 0 && wanted.length > 0 && (await diffAlone(sync, byAddress)).length === 0
  );
}

/** Nodes admit a new node port or probe before traffic that already flows is moved to it. */
async function openNewPorts(
  sync: Sync,
  access: NodeAccess,
  { ports }: ObservedNetwork,
): Promise<void> {
  const moving = ports.some(
    ({ wanted, listener, targetGroup }) =>
      listener &&
      (listener.DefaultActions?.[0]?.TargetGroupArn !== targetGroup?.TargetGroupArn ||
        targetGroup?.HealthCheckPort !== wanted.targetGroup.probe.port),
  );
  if (!moving) return;
  for (const change of await diffAlone(sync, access))
    await applyRules(sync, { ...change, revoke: [] });
}

async function syncPorts(
  sync: Sync,
  { model, backendsOnly }: Goal<NetworkModel>,
  { LoadBalancerArn: loadBalancerArn }: LoadBalancer,
  { observed, placement }: Facts,
): Promise<void> {
  const tags = creationTags(sync, model);
  const strangerIds = placement.strangers.map(({ id }) => id);
  for (const { wanted, listener, targetGroup: found, targets } of observed.ports) {
    if (found) await syncProbe(sync, wanted.targetGroup, found);
    const targetGroup = found ?? (await createTargetGroup(sync, model, wanted.targetGroup));
    if (!backendsOnly || !found) await syncTargetGroupAttributes(sync, model, targetGroup, !found);

    const ids = await eligibleTargets(sync, placement.backends, targets);
    const strangers = targets.filter(({ Id = '' }) => strangerIds.includes(Id));
    const ours = targets.filter((target) => !strangers.includes(target));
    await sync.applyAll([
      ...diffTargets(targetGroup, ours, ids),
      ...diffListener(model, { loadBalancerArn, listener: wanted, targetGroup, tags }, listener),
    ]);
    await sync.unlessHeld(doubtBackends(strangerIds), () =>
      sync.applyAll(diffTargets(targetGroup, strangers, [])),
    );
  }
  await sync.applyAll(
    observed.surplusListeners.map((found) => deleteListenerStep(model.name, found)),
  );
}

function taggableParts({ name }: NetworkModel, { ports }: ObservedNetwork): Taggable[] {
  return ports
    .flatMap(({ wanted, listener, targetGroup }) => [
      { resource: 'listener', name: `${name}:${wanted.port}`, id: listener?.ListenerArn ?? '' },
      {
        resource: 'target group',
        name: targetGroup?.TargetGroupName ?? '',
        id: targetGroup?.TargetGroupArn ?? '',
      },
    ])
    .filter(({ id }) => id !== '');
}
