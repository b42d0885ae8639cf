import {
  type CloudService,
  type ClusterFacts,
  InvalidRequestError,
} from '@outtree/cloud-provider-api';
import type { Backends } from '../load-balancers/backends.js';
import { chooseNodeGroups } from '../load-balancers/groups/node-groups.js';
import { purposeOf, rulesByAddress } from '../load-balancers/groups/node-rules.js';
import { type Rule, without } from '../load-balancers/groups/rules.js';
import { buildModel, isServed, type Model } from '../load-balancers/model/model.js';
import { qualifiedName } from '../load-balancers/model/names.js';
import { UPSTREAMS_TARGET_GROUP_ATTRIBUTES } from '../load-balancers/model/network-attributes.js';
import type { NetworkModel } from '../load-balancers/model/network.js';
import { ANY_IPV4, isIpv6Range } from '../load-balancers/model/source-ranges.js';
import { standingOf } from '../load-balancers/network/balancer.js';
import { wantedNodePort } from '../load-balancers/network/routing.js';
import { subnetsOf } from '../load-balancers/placement.js';
import type { Sync } from '../load-balancers/sync.js';
import { ok, orOk, type Verdict, warning } from './findings.js';
import { RULES_PER_GROUP } from './network-checks.js';

export async function checkGoingBack(
  sync: Sync,
  { services }: ClusterFacts,
  backends: Backends,
): Promise<Verdict[]> {
  const models = services.filter(isServed).flatMap((service) => modelOf(sync, service) ?? []);
  const unsupported = models.flatMap((model) =>
    onlyOurs(model).map((fact) =>
      warning(
        `${qualifiedName(model.service)}: upstream ${fact}`,
        'edit the Service before you go back',
      ),
    ),
  );
  const verdicts = [...unsupported, ...(await checkRoom(sync, models, backends))];
  return orOk(verdicts, 'upstream can serve every Service, and would add no node rule');
}

function modelOf({ cloud }: Sync, service: CloudService): Model | undefined {
  try {
    return buildModel(service, cloud);
  } catch (error) {
    // The check of the Services reports it.
    if (error instanceof InvalidRequestError) return undefined;
    throw error;
  }
}

function onlyOurs(model: Model): string[] {
  const { clients, ports } = model;
  const attributes =
    model.kind === 'network' ? [...(model.targetGroupAttributes?.keys() ?? [])] : [];
  const facts = {
    'ignores its prefix lists, and so admits its source ranges, or else everyone':
      clients?.prefixLists.length,
    'refuses TCP and UDP together': new Set(ports.map(({ protocol }) => protocol)).size > 1,
    'refuses several certificates': ports.some(({ certificates = [] }) => certificates.length > 1),
    'refuses its target group attributes': attributes.some(
      (key) => !UPSTREAMS_TARGET_GROUP_ATTRIBUTES.includes(key),
    ),
  };
  return Object.entries(facts).flatMap(([fact, holds]) => (holds ? [fact] : []));
}

/** Where we admit an NLB's security group with one rule, upstream admits each port and range. */
async function checkRoom(
  sync: Sync,
  models: readonly Model[],
  { members }: Backends,
): Promise<Verdict[]> {
  const { cluster, config } = sync.cloud;
  const networks = models.filter((model) => model.kind === 'network');
  const theirs = (await Promise.all(networks.map((model) => upstreamsRules(sync, model)))).flat();
  if (!config.manageNodeRules || theirs.length === 0) return [];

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

async function upstreamsRules(sync: Sync, model: NetworkModel): Promise<readonly Rule[]> {
  const all = await sync.read(sync.account.network);
  const found = all.find(({ LoadBalancerName }) => LoadBalancerName === model.name);
  if (!found?.SecurityGroups?.length) return [];
  const ranges = model.clients?.ranges.filter((range) => !isIpv6Range(range)) ?? [];
  const subnets = await subnetsOf(sync, standingOf(found));
  return rulesByAddress(
    model.name,
    model.listeners.map((wanted) => wantedNodePort({ wanted })),
    ranges.length > 0 ? ranges : [ANY_IPV4],
    subnets.flatMap(({ cidr }) => cidr ?? []),
  ).wanted;
}
