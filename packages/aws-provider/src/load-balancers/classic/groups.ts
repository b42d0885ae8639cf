import {
  ApplySecurityGroupsToLoadBalancerCommand,
  type LoadBalancerDescription,
} from '@aws-sdk/client-elastic-load-balancing';
import type { Roster } from '../backends.js';
import type { Goal } from '../goal.js';
import { syncAttachment } from '../groups/attachment.js';
import { type Front, openFront } from '../groups/front.js';
import { findNodeGroups } from '../groups/node-access.js';
import { findOwnGroups } from '../groups/own-group.js';
import { allTrafficFrom } from '../groups/rules.js';
import { PREFIX } from '../model/annotations.js';
import type { ClassicModel } from '../model/classic.js';
import { restrictsClients } from '../model/common.js';
import { classicGroupName, loadBalancerName } from '../model/names.js';
import { ANY_IPV4 } from '../model/source-ranges.js';
import { clientSources } from '../sources.js';
import type { Sync } from '../sync.js';
import { listenersIn, liveSurplus } from './listener-diff.js';

/** Chooses the security groups, and opens the load balancer's own to its clients. */
export async function prepareGroups(
  sync: Sync,
  { model, backendsOnly }: Goal<ClassicModel>,
  existing: LoadBalancerDescription | undefined,
): Promise<Front> {
  const { elbSecurityGroup } = sync.cloud.config;
  const { given: named = [], extra = [] } = model.groups ?? {};
  const given = named.length > 0 || !elbSecurityGroup ? named : [elbSecurityGroup];
  const naming = classicGroupName(model.service);
  const own = await findOwnGroups(sync, model.service);
  const found = own.find((group) => group.name === naming.name);
  const usesOwn = model.groups ? given.length === 0 : found !== undefined;
  if (given.length > 0 && model.clients && restrictsClients(model, ANY_IPV4)) {
    const origin = named.length > 0 ? `annotation ${PREFIX}security-groups` : 'ElbSecurityGroup';
    const message = `the source ranges are not enforced, because the rules of ${given.join(', ')} (${origin}) are yours to keep; put them there`;
    sync.cannotApply('SourceRangesNotEnforced', message);
  }

  const inForce = existing && (found?.rules ?? []);
  const listeners = listenersIn(existing?.ListenerDescriptions);
  return openFront(sync, model, {
    own,
    found,
    naming: usesOwn ? naming : undefined,
    others: [...given, ...extra],
    mayChange: !backendsOnly && model.groups !== undefined,
    sources:
      usesOwn && !backendsOnly
        ? clientSources(sync, model, { inForce, dualStack: false })
        : undefined,
    lingering: liveSurplus(model, listeners).map((listener) => listener.LoadBalancerPort),
  });
}

/** Resolves to the groups that the load balancer has in the end. */
export async function syncGroups(
  sync: Sync,
  { name, service }: ClassicModel,
  { SecurityGroups: attached = [] }: LoadBalancerDescription,
  front: Front,
  backends: Roster,
): Promise<readonly string[]> {
  return syncAttachment(sync, {
    ...front,
    name,
    access: { loadBalancer: loadBalancerName(service), ...(await findNodeGroups(sync, backends)) },
    attached,
    rulesFor: (source) => ({ wanted: [allTrafficFrom(source)] }),
    setGroups: (SecurityGroups) => ({
      api: 'elb',
      command: new ApplySecurityGroupsToLoadBalancerCommand({
        LoadBalancerName: name,
        SecurityGroups,
      }),
    }),
  });
}
