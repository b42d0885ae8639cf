import {
  type LoadBalancer,
  SetSecurityGroupsCommand,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import type { Roster } from '../backends.js';
import { syncAttachment } from '../groups/attachment.js';
import { addNodeRules, diffAlone, findNodeGroups, syncNodeRules } from '../groups/node-access.js';
import {
  type NodeAccess,
  type NodePort,
  ownGroupRule,
  rulesByAddress,
} from '../groups/node-rules.js';
import { allTrafficFrom, type Rule, ruleText, without } from '../groups/rules.js';
import { bypassOf, isSameGroups, isSharedWithRanges } from '../groups/sharing.js';
import { loadBalancerName } from '../model/names.js';
import type { NetworkModel } from '../model/network.js';
import { isIpv6Range } from '../model/source-ranges.js';
import type { Subnet } from '../subnets.js';
import type { Sync } from '../sync.js';
import { hidesClients } from './exposure.js';
import type { NetworkFront } from './groups.js';

interface Facts {
  readonly actual: LoadBalancer;
  readonly front: NetworkFront;
  readonly backends: Roster;
  /** Absent if they are not known. */
  readonly subnets: readonly Subnet[] | undefined;
  /** Where it sends traffic and probes now. */
  readonly inUse: readonly NodePort[];
  readonly wanted: readonly NodePort[];
}

/** The way from an NLB to the Nodes, between the two halves of a change of its ports. */
export interface Passage {
  /** Whether every Node admits the wanted ports. */
  readonly isOpen: boolean;
  /** The security groups that the NLB has now. */
  readonly attached: readonly string[];
  /** Takes away the rules that these ports do not need. */
  close(ports: readonly NodePort[]): Promise<void>;
}

/** Nodes admit a new node port or probe before traffic that already flows is moved to it. */
export async function openPassage(sync: Sync, model: NetworkModel, facts: Facts): Promise<Passage> {
  const { actual, front, backends, subnets, inUse, wanted } = facts;
  const { LoadBalancerArn, SecurityGroups: attached = [] } = actual;
  const loadBalancer = loadBalancerName(model.service);
  const ownIds = front.own.map(({ id }) => id);
  const nodeGroups = await findNodeGroups(sync, backends);
  const access = {
    loadBalancer,
    ...nodeGroups,
    // While the source ranges are invalid, the rules are the only record of them.
    partial: nodeGroups.partial === true || !front.sources,
    probePorts: inUse.map(({ probePort }) => probePort),
    keepsProbes: (subnets?.length ?? 0) < (actual.AvailabilityZones?.length ?? 0),
  };
  // Upstream admits probes from the subnets in the annotation, though the NLB is not in them.
  const others = subnets && sync.isDormant('subnets') ? await sync.read(sync.account.subnets) : [];
  const byAddress = (ports: readonly NodePort[], sources = front.sources): NodeAccess => {
    const ipv4 = (sources ?? front.sourcesInForce).filter((source) => !isIpv6Range(source));
    const rules = rulesByAddress(loadBalancer, ports, ipv4, rangesOf(subnets));
    const idle = rulesByAddress(loadBalancer, ports, [], rangesOf(others)).wanted;
    return { ...access, ...rules, tolerated: [...(rules.tolerated ?? []), ...idle], sources: [] };
  };
  const needed = byAddress(wanted);

  const groups = await sync.read(sync.account.groups);

  /** A group that cannot take the new rules gets those that work in the others. */
  async function fallBack(failed: readonly string[]): Promise<void> {
    if (failed.length === 0) return;
    const { wanted: ofOld, ...rest } = byAddress(inUse, front.sourcesInForce);
    const working = without(
      ofOld,
      without(
        ofOld,
        groups.flatMap(({ rules }) => rules),
      ),
    );
    await addNodeRules(sync, { ...rest, wanted: working, nodeGroupIds: new Set(failed) });
  }

  async function close(
    ports: readonly NodePort[],
    groupIds: readonly string[] = attached,
  ): Promise<void> {
    const rules = byAddress(ports);
    await fallBack(await syncNodeRules(sync, rules, []));
    if (front.nodesEnforce) await warnOfBypass(sync, rules, groupIds);
  }

  // Upstream writes rules by address even for an NLB with a group. They stay until one must change.
  const isInPlace = async (): Promise<boolean> =>
    !(front.groups === 'own' && hidesClients(model, model.addressType === 'dualstack')) &&
    needed.nodeGroupIds.size > 0 &&
    needed.wanted.length > 0 &&
    (await diffAlone(sync, needed)).length === 0;
  const staysByAddress =
    front.groups === 'untouched' || (isSameGroups(front.wanted, attached) && (await isInPlace()));
  if (staysByAddress) {
    const isMoving = inUse.length > 0 && wanted.some((port) => !isAmong(port, inUse));
    const failed = isMoving ? await addNodeRules(sync, needed) : [];
    return { isOpen: failed.length === 0, attached, close };
  }

  const ruleFrom = (source: string): Rule =>
    ownIds.includes(source) ? ownGroupRule(source, loadBalancer) : allTrafficFrom(source);
  // A group of the user's does not hold clients to source ranges, this NLB's or another's.
  const mustEnforce =
    front.nodesEnforce ||
    (front.groups === 'given' &&
      isSharedWithRanges(
        front.wanted,
        loadBalancer,
        await sync.read(sync.account.network),
        groups,
      ));
  const isByAddress = mustEnforce && (front.sources ?? front.sourcesInForce[0]) !== undefined;
  const { length: failures } = sync.failures;
  const now = await syncAttachment(sync, {
    ...front,
    name: model.name,
    access,
    attached,
    rulesFor: (source) =>
      isByAddress && !ownIds.includes(source)
        ? pick(byAddress([...wanted, ...inUse]))
        : { wanted: [ruleFrom(source)] },
    setGroups: (SecurityGroups) => ({
      api: 'elbv2',
      command: new SetSecurityGroupsCommand({ LoadBalancerArn, SecurityGroups }),
    }),
  });
  return {
    isOpen: sync.failures.length === failures,
    attached: now,
    async close(ports) {
      if (isByAddress && !now.some((id) => ownIds.includes(id))) await close(ports, now);
    },
  };
}

/** For an NLB whose source ranges rest on the Nodes' rules. */
async function warnOfBypass(
  sync: Sync,
  rules: NodeAccess,
  attached: readonly string[],
): Promise<void> {
  const bypass = bypassOf(rules, attached, await sync.read(sync.account.groups));
  const why = sync.cloud.config.manageNodeRules
    ? bypass && `the Nodes admit ${ruleText(bypass)}; narrow that rule`
    : "under DisableSecurityGroupIngress the Nodes' rules are yours to keep; put the ranges there";
  if (!why) return;
  sync.cannotApply(
    'SourceRangesNotEnforced',
    `the source ranges are not enforced, because ${why}, or use an NLB with a security group of its own`,
  );
}

function rangesOf(subnets: readonly Subnet[] = []): string[] {
  return subnets.flatMap(({ cidr }) => cidr ?? []);
}

function pick({ wanted, tolerated }: NodeAccess): Pick<NodeAccess, 'wanted' | 'tolerated'> {
  return { wanted, tolerated };
}

function isAmong(port: NodePort, ports: readonly NodePort[]): boolean {
  return ports.some(
    ({ protocol, nodePort, probePort }) =>
      protocol === port.protocol && nodePort === port.nodePort && probePort === port.probePort,
  );
}
