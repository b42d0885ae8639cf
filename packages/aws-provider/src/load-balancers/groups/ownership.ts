// Pure: which security groups are a Service's, and what may be done to them.

import type { CloudService } from '@outtree/cloud-provider-api';
import { clusterIdsIn, type ClusterTags, isAnotherControllers } from '../../tags.js';
import { ServiceAnnotations } from '../model/annotations.js';
import type { ModelContext } from '../model/common.js';
import { isServed } from '../model/model.js';
import {
  classicGroupName,
  namePrefix,
  NETWORK_GROUP_DESCRIPTION,
  networkGroupName,
  type ServiceIdentity,
} from '../model/names.js';
import type { Port } from '../model/ports.js';
import {
  type Group,
  isAllTraffic,
  missingFrom,
  mtuRule,
  portRule,
  type RuleChange,
  without,
} from './rules.js';

/** The groups that were made for this Service, as a load balancer of either kind. */
export function ownGroupsAmong(
  groups: readonly Group[],
  service: ServiceIdentity,
  attached: readonly string[],
  { cluster, clusterName }: ModelContext,
): Group[] {
  const names = [classicGroupName(service).name, networkGroupName(service, clusterName).name];
  // The name of an NLB's group depends on --cluster-name, which may have been changed.
  const isRenamed = ({ id, name, description, tags }: Group): boolean =>
    attached.includes(id) &&
    description === NETWORK_GROUP_DESCRIPTION &&
    name.startsWith(namePrefix(service)) &&
    cluster.owns(tags);
  return groups.filter((group) => names.includes(group.name) || isRenamed(group));
}

/**
 * A load balancer's own group has exactly the rules for its ports and these sources. The `lingering`
 * ports, whose listeners are about to go, stay open if they are.
 */
export function diffOwnGroup(
  group: Group,
  ports: readonly Pick<Port, 'protocol' | 'port'>[],
  sources: readonly string[],
  // Stryker disable next-line ArrayDeclaration: a list of text has no port either
  lingering: readonly (number | undefined)[] = [],
): RuleChange {
  const stillOpen = lingering.flatMap((port = 0) =>
    ['tcp', 'udp']
      .filter((protocol) =>
        group.rules.some((rule) => rule.protocol === protocol && rule.fromPort === port),
      )
      .map((protocol) => ({ protocol, port })),
  );
  const wanted = sources.flatMap((source) => [
    ...[...ports, ...stillOpen].map(({ protocol, port }) => portRule(protocol, port, source)),
    mtuRule(source),
  ]);
  return { group, add: missingFrom(group, wanted), revoke: without(group.rules, wanted) };
}

/** False for a group that someone has since marked as shared, or as not ours. */
export function isDeletable({ tags }: Group, cluster: ClusterTags): boolean {
  return (
    !isAnotherControllers(tags) &&
    clusterIdsIn(tags).every((id) => id === cluster.id && cluster.owns(tags))
  );
}

/** What to revoke before `own` can go, and the groups that will still cite it after that. */
export function citationsOf(
  own: Group,
  groups: readonly Group[],
  { cluster, config }: ModelContext,
): { changes: RuleChange[]; holders: string[] } {
  const changes: RuleChange[] = [];
  const holders: string[] = [];
  for (const group of groups.filter(({ id }) => id !== own.id)) {
    const citing = group.rules.filter(({ source }) => source === own.id);
    const revoke = citing.filter(
      (rule) =>
        config.manageNodeRules &&
        group.id !== config.elbSecurityGroup &&
        (cluster.includes(group.tags) || isAllTraffic(rule)),
    );
    if (revoke.length > 0) changes.push({ group, add: [], revoke });
    if (revoke.length < citing.length) holders.push(group.id);
  }
  return { changes, holders };
}

/** The groups, other than its own, from which a load balancer may have a node rule. */
export function borrowedSources(
  service: CloudService,
  attached: readonly string[],
  ownIds: readonly string[],
  groups: readonly Group[],
  cluster: ClusterTags,
): string[] {
  // An extra group is the source only if it has the cluster tag and no group of our own is attached.
  const extras = new ServiceAnnotations(service).list('extra-security-groups');
  const hasOwn = attached.some((id) => ownIds.includes(id));
  const isTagged = (id: string): boolean =>
    groups.some((group) => group.id === id && cluster.includes(group.tags));
  return attached.filter(
    (id) => !ownIds.includes(id) && (!extras.includes(id) || (!hasOwn && isTagged(id))),
  );
}

/** The same for a load balancer that is gone, of which only the Service can tell. */
export function formerSources(service: CloudService, { config }: ModelContext): string[] {
  const annotations = new ServiceAnnotations(service);
  const isNetwork = annotations.raw('type') === 'nlb';
  // Such a Service never had a rule from us, so one from the group that it names is someone else's.
  if (!isServed(service) || (isNetwork && !config.managedNlbGroups)) return [];
  // A host name in the status shows that there was a load balancer, and someone else deleted it.
  if (!service.status?.loadBalancer?.ingress?.length) return [];
  const given = annotations.list('security-groups');
  return given.length > 0 || isNetwork || !config.elbSecurityGroup
    ? given
    : [config.elbSecurityGroup];
}
