import type { ClusterTags } from '../../tags.js';
import { TRAFFIC_PORT } from '../model/common.js';
import type { NetworkProtocol } from '../model/network.js';
import { ANY_IPV4 } from '../model/source-ranges.js';
import {
  allTrafficFrom,
  type Group,
  isAllTraffic,
  missingFrom,
  mtuRule,
  portRule,
  type Rule,
  type RuleChange,
  ruleText,
  without,
} from './rules.js';

/** What one load balancer needs of the Nodes' security groups, and which rules are its to remove. */
export interface NodeAccess {
  readonly loadBalancer: string;
  readonly nodeGroupIds: ReadonlySet<string>;
  /** All groups that a backend has. They keep the wanted rules, wherever the cluster tag has gone. */
  readonly carriedGroupIds?: ReadonlySet<string>;
  /** Some subnet of the NLB is unknown, so no rule for its probes goes. */
  readonly keepsProbes?: boolean;
  /** Some backend's group is unknown, so groups other than the known ones keep their rules. */
  readonly partial?: boolean;
  /** `ElbSecurityGroup`, whose rules are the user's even if the Nodes have it too. */
  readonly usersGroupId?: string;
  readonly wanted: readonly Rule[];
  /** Kept where they exist, but not added. */
  readonly tolerated?: readonly Rule[];
  /** The security groups through which it reaches, or used to reach, the Nodes. */
  readonly sources: readonly string[];
  /** The ports that its target groups probe, or did until now. */
  readonly probePorts?: readonly number[];
}

/** What everything else in the account depends on. */
export interface OtherUsers {
  readonly loadBalancers: ReadonlySet<string | undefined>;
  readonly groupIds: ReadonlySet<string>;
  /** The rules that their health checks need, as text. */
  readonly probes: ReadonlySet<string>;
}

export const NOBODY: OtherUsers = {
  loadBalancers: new Set(),
  groupIds: new Set(),
  probes: new Set(),
};

const DESCRIPTION = 'kubernetes.io/rule/nlb/';

/** What the description of an NLB's rule says. MTU rules serve all NLBs, and name none. */
// Stryker disable next-line StringLiteral: any other text lacks the prefix too
export function purposeOf({ description = '' }: Rule): { purpose?: string; owner?: string } {
  if (!description.startsWith(DESCRIPTION)) return {};
  const [purpose, owner] = description.slice(DESCRIPTION.length).split('=');
  return { purpose, owner };
}

export function probedPort(port: string | undefined, nodePort: number): number {
  return port === undefined || port === TRAFFIC_PORT ? nodePort : Number(port);
}

/**
 * Upstream deletes an NLB's own group, but removes only the node rules with its own descriptions. It
 * would wait for ever for a group that another rule cites.
 */
export function ownGroupRule(groupId: string, loadBalancer: string): Rule {
  return { ...allTrafficFrom(groupId), description: `${DESCRIPTION}client=${loadBalancer}` };
}

/** Admit a group while its rule for all traffic must be absent. They go as soon as that is there. */
export function bridgeRules(groupId: string, loadBalancer: string): Rule[] {
  const rule = ownGroupRule(groupId, loadBalancer);
  return ['tcp', 'udp'].map((protocol) => ({ ...rule, protocol, fromPort: 0, toPort: 65535 }));
}

/** The rules that name this NLB, in any group. */
export function rulesOf(groups: readonly Group[], loadBalancer: string): Rule[] {
  return groups.flatMap(({ rules }) =>
    rules.filter((rule) => purposeOf(rule).owner === loadBalancer),
  );
}

/** Where an NLB sends traffic and probes. */
export interface NodePort {
  readonly protocol: NetworkProtocol;
  readonly nodePort: number;
  readonly probePort: number;
}

/** An NLB without a security group passes on its clients' addresses, so Nodes must admit those. */
export function rulesByAddress(
  name: string,
  targets: readonly NodePort[],
  clientRanges: readonly string[],
  subnetRanges: readonly string[],
): Pick<NodeAccess, 'wanted' | 'tolerated'> {
  const client = targets.flatMap(({ protocol, nodePort }) =>
    (protocol === 'TLS' ? ['TCP'] : protocol.split('_')).flatMap((transport) =>
      clientRanges.map((range) =>
        portRule(transport, nodePort, range, `${DESCRIPTION}client=${name}`),
      ),
    ),
  );
  const probePorts = targets.map(({ probePort }) => probePort);
  const health = probePorts.flatMap((port) =>
    subnetRanges.map((range) => portRule('TCP', port, range, `${DESCRIPTION}health=${name}`)),
  );
  const mtu = clientRanges.map((range) => mtuRule(range, `${DESCRIPTION}mtu`));
  const fromAnywhere = probePorts.map((port) => portRule('TCP', port, ANY_IPV4));
  return without(fromAnywhere, client).length === 0
    ? { wanted: [...client, ...mtu], tolerated: health }
    : { wanted: [...client, ...health, ...mtu] };
}

/** Only the groups with something to change. */
export function diffNodeRules(
  access: NodeAccess,
  groups: readonly Group[],
  cluster: ClusterTags,
  others: OtherUsers,
): RuleChange[] {
  function isOurs(rule: Rule, group: Group): boolean {
    const { purpose, owner } = purposeOf(rule);
    if (purpose === 'client') return owner === access.loadBalancer;
    if (purpose === 'health') {
      if (access.keepsProbes) return false;
      // NLBs that probe one port share a rule. It names the first, and the last one removes it.
      const inherited =
        // Stryker disable next-line ArrayDeclaration: a list of text has no port either
        !others.loadBalancers.has(owner) && (access.probePorts ?? []).includes(rule.fromPort ?? 0);
      return (owner === access.loadBalancer || inherited) && !others.probes.has(ruleText(rule));
    }
    return (
      isAllTraffic(rule) &&
      rule.description === undefined &&
      access.sources.includes(rule.source) &&
      rule.source !== group.id &&
      group.id !== access.usersGroupId &&
      !others.groupIds.has(rule.source) &&
      (cluster.includes(group.tags) || access.nodeGroupIds.has(group.id))
    );
  }

  return groups.flatMap((group) => {
    const hasBackends = access.nodeGroupIds.has(group.id);
    if (!hasBackends && access.partial) return [];
    const serves = hasBackends || access.carriedGroupIds?.has(group.id);
    const kept = serves ? [...access.wanted, ...(access.tolerated ?? [])] : [];
    const isOpened = hasBackends && group.id !== access.usersGroupId;
    const missing = isOpened ? missingFrom(group, access.wanted) : [];
    const unwanted = without(
      group.rules.filter((rule) => isOurs(rule, group)),
      kept,
    );
    // Stryker disable next-line ConditionalExpression: this only saves the work below
    if (missing.length + unwanted.length === 0) return [];
    // An MTU rule comes with the first client rule for its range, and goes with the last.
    const unused = unusedMtuRules([...without(group.rules, unwanted), ...missing]);
    const freed = unused.filter((rule) => unwanted.some(({ source }) => source === rule.source));
    const add = without(missing, unused);
    return add.length + unwanted.length > 0
      ? [{ group, add, revoke: [...unwanted, ...freed] }]
      : [];
  });
}

export function unusedMtuRules(rules: readonly Rule[]): Rule[] {
  const clients = new Set(
    rules.filter((rule) => purposeOf(rule).purpose === 'client').map(({ source }) => source),
  );
  return rules.filter((rule) => purposeOf(rule).purpose === 'mtu' && !clients.has(rule.source));
}
