import {
  type CloudService,
  type ClusterFacts,
  InvalidRequestError,
} from '@outtree/cloud-provider-api';
import type { Backends } from '../load-balancers/backends.js';
import { chooseNodeGroups } from '../load-balancers/groups/node-groups.js';
import { purposeOf, rulesByAddress } from '../load-balancers/groups/node-rules.js';
import { type Rule, without } from '../load-balancers/groups/rules.js';
import { buildModel, isServed } from '../load-balancers/model/model.js';
import { loadBalancerName } from '../load-balancers/model/names.js';
import { ANY_IPV4, isIpv6Range } from '../load-balancers/model/source-ranges.js';
import { standingOf } from '../load-balancers/network/balancer.js';
import { wantedNodePort } from '../load-balancers/network/routing.js';
import { subnetsOf } from '../load-balancers/placement.js';
import type { Sync } from '../load-balancers/sync.js';
import { ok, unchecked, type Verdict, warning } from './findings.js';
import { RULES_PER_GROUP } from './network-checks.js';

/** Where we admit an NLB's security group with one rule, upstream admits each port and range. */
export async function checkGoingBack(
  sync: Sync,
  { services }: ClusterFacts,
  { members }: Backends,
): Promise<Verdict[]> {
  const { cluster, config } = sync.cloud;
  if (!config.manageNodeRules) return [unchecked('DisableSecurityGroupIngress is set')];
  const theirs = (
    await Promise.all(services.filter(isServed).map((service) => upstreamsRules(sync, service)))
  ).flat();
  if (theirs.length === 0)
    return [ok('upstream would add no rule for an NLB with a security group')];

  const groups = await sync.read(sync.account.groups);
  const { ids } = chooseNodeGroups(members, groups, cluster);
  return groups
    .filter(({ id }) => ids.has(id))
    .map(({ id, name, rules }) => {
      const isReplaced = (rule: Rule): boolean =>
        purposeOf(rule).purpose === 'client' && rule.source.startsWith('sg-');
      const kept = rules.filter((rule) => !isReplaced(rule) && !isIpv6Range(rule.source));
      const count = without([...kept, ...theirs], []).length;
      const message = `under upstream, ${id} (${name}) would need ${count} inbound rules, and ${RULES_PER_GROUP} are allowed by default`;
      if (count <= RULES_PER_GROUP) return ok(message);
      return warning(message, 'raise the quota before you go back, or some NLBs will stop serving');
    });
}

async function upstreamsRules(sync: Sync, service: CloudService): Promise<readonly Rule[]> {
  const name = loadBalancerName(service.metadata);
  const all = await sync.read(sync.account.network);
  const found = all.find(({ LoadBalancerName }) => LoadBalancerName === name);
  if (!found?.SecurityGroups?.length) return [];
  try {
    const model = buildModel(service, sync.cloud);
    if (model.kind !== 'network') return [];
    const ranges = model.clients?.ranges.filter((range) => !isIpv6Range(range)) ?? [];
    const subnets = await subnetsOf(sync, standingOf(found));
    return rulesByAddress(
      name,
      model.listeners.map((wanted) => wantedNodePort({ wanted })),
      ranges.length > 0 ? ranges : [ANY_IPV4],
      subnets.flatMap(({ cidr }) => cidr ?? []),
    ).wanted;
  } catch (error) {
    // The check of the Services reports it.
    if (error instanceof InvalidRequestError) return [];
    throw error;
  }
}
