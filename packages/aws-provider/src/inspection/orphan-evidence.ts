// Pure: which of the account's resources have outlived their Service.

import type { TargetGroup } from '@aws-sdk/client-elastic-load-balancing-v2';
import type { CloudService } from '@outtree/cloud-provider-api';
import { type OtherUsers, purposeOf, unusedMtuRules } from '../load-balancers/groups/node-rules.js';
import { type Group, type Rule, ruleText, without } from '../load-balancers/groups/rules.js';
import { ServiceAnnotations } from '../load-balancers/model/annotations.js';
import type { ModelContext } from '../load-balancers/model/common.js';
import {
  CLASSIC_GROUP_PREFIX,
  LOAD_BALANCER_NAME,
  NETWORK_GROUP_DESCRIPTION,
  networkGroupName,
} from '../load-balancers/model/names.js';
import {
  clusterIdsIn,
  type ClusterTags,
  isAnotherControllers,
  SERVICE_TAG,
  type Tags,
} from '../tags.js';

export interface Survey {
  readonly context: ModelContext;
  readonly services: readonly CloudService[];
  /** The names of those Services' load balancers. */
  readonly liveNames: ReadonlySet<string>;
  /** The names of the load balancers that are orphans. */
  readonly orphanedNames: readonly (string | undefined)[];
  /** What all the other load balancers depend on. */
  readonly others: OtherUsers;
}

/** Whether a load balancer of this name was made for a Service that is gone. */
export function lacksService(name: string, liveNames: ReadonlySet<string>): boolean {
  return LOAD_BALANCER_NAME.test(name) && !liveNames.has(name);
}

/** The Service that a load balancer or target group was made for, if it is this cluster's alone. */
export function serviceByTags(tags: Tags, cluster: ClusterTags): string | undefined {
  return isOurs(tags, cluster) ? tags.get(SERVICE_TAG) : undefined;
}

/** The same, for a classic load balancer's security group. */
export function serviceByGroup(group: Group, cluster: ClusterTags): string | undefined {
  return isOurs(group.tags, cluster) ? /\((\S+\/\S+)\)$/.exec(group.description)?.[1] : undefined;
}

/** Whether it has upstream's kind of name, and no load balancer but an orphan uses it. */
export function isUnusedTargetGroup(
  { TargetGroupName, LoadBalancerArns = [] }: TargetGroup,
  orphanedNames: Survey['orphanedNames'],
): boolean {
  return (
    TargetGroupName?.startsWith('k8s-') === true &&
    // Stryker disable next-line UnaryOperator: in loadbalancer/TYPE/NAME/ID, NAME is at 2 and at -2
    LoadBalancerArns.every((arn) => orphanedNames.includes(arn.split('/').at(-2)))
  );
}

export function isOrphanedGroup(group: Group, survey: Survey): boolean {
  return (
    isOurs(group.tags, survey.context.cluster) &&
    !survey.others.groupIds.has(group.id) &&
    !isWanted(group, survey) &&
    (group.description === NETWORK_GROUP_DESCRIPTION ||
      (group.name.startsWith(CLASSIC_GROUP_PREFIX) &&
        isGone(group.name.slice(CLASSIC_GROUP_PREFIX.length), survey)))
  );
}

/** The rules of a group that stays, which only orphans need. */
export function orphanedRules(
  group: Group,
  orphanedGroupIds: ReadonlySet<string>,
  survey: Survey,
): Rule[] {
  const { cluster, config } = survey.context;
  if (!config.manageNodeRules || !cluster.includes(group.tags) || orphanedGroupIds.has(group.id))
    return [];
  // In a shared group, a rule may be for another cluster's Service, unless it names our orphan.
  const exclusive = isOurs(group.tags, cluster);
  const dead = group.rules.filter((rule) => {
    // Stryker disable next-line StringLiteral: neither text is the name of a load balancer
    const { purpose, owner = '' } = purposeOf(rule);
    const ownerGone = exclusive ? isGone(owner, survey) : survey.orphanedNames.includes(owner);
    if (purpose === 'client') return ownerGone;
    if (purpose === 'health') return ownerGone && !survey.others.probes.has(ruleText(rule));
    return orphanedGroupIds.has(rule.source);
  });
  return exclusive ? [...dead, ...unusedMtuRules(without(group.rules, dead))] : dead;
}

function isGone(name: string, { liveNames, others }: Survey): boolean {
  return lacksService(name, liveNames) && !others.loadBalancers.has(name);
}

function isOurs(tags: Tags, cluster: ClusterTags): boolean {
  return (
    cluster.owns(tags) &&
    clusterIdsIn(tags).every((id) => id === cluster.id) &&
    !isAnotherControllers(tags)
  );
}

function isWanted({ id, name }: Group, { context, services }: Survey): boolean {
  return (
    id === context.config.elbSecurityGroup ||
    services.some((service) => {
      const annotations = new ServiceAnnotations(service);
      return (
        annotations.list('security-groups').includes(id) ||
        annotations.list('extra-security-groups').includes(id) ||
        name === networkGroupName(service.metadata, context.clusterName).name
      );
    })
  );
}
