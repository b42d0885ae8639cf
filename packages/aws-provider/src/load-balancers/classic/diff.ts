// Pure: what a classic load balancer is and what it should be go in, and requests come out.

import { isDeepStrictEqual } from 'node:util';
import {
  AttachLoadBalancerToSubnetsCommand,
  ConfigureHealthCheckCommand,
  CreateLoadBalancerPolicyCommand,
  DeregisterInstancesFromLoadBalancerCommand,
  DetachLoadBalancerFromSubnetsCommand,
  type HealthCheck,
  type LoadBalancerAttributes,
  type LoadBalancerDescription,
  ModifyLoadBalancerAttributesCommand,
  RegisterInstancesWithLoadBalancerCommand,
  SetLoadBalancerPoliciesForBackendServerCommand,
  SetLoadBalancerPoliciesOfListenerCommand,
} from '@aws-sdk/client-elastic-load-balancing';
import type { ClassicModel } from '../model/classic.js';
import type { Subnet } from '../subnets.js';
import type { Step } from '../sync.js';

const PROXY_POLICY = 'k8s-proxyprotocol-enabled';
const TLS_POLICY_PREFIX = 'k8s-SSLNegotiationPolicy-';

/** Those of a load balancer that the API has just made. */
export const INITIAL_ATTRIBUTES: LoadBalancerAttributes = {
  AccessLog: { Enabled: false },
  ConnectionDraining: { Enabled: false, Timeout: 300 },
  ConnectionSettings: { IdleTimeout: 60 },
  CrossZoneLoadBalancing: { Enabled: false },
};

/**
 * AWS allows one subnet a zone and refuses to detach the last, so new zones come first, and a
 * subnet is swapped only while another is attached. Without another, the swap is `stuck`.
 */
export function diffSubnets(
  name: string,
  current: readonly Subnet[],
  wanted: readonly Subnet[],
): { steps: Step[]; stuck: boolean } {
  const step = (action: 'create' | 'delete', subnets: readonly Subnet[]): Step[] => {
    const input = { LoadBalancerName: name, Subnets: subnets.map(({ id }) => id) };
    const target = { action, resource: 'load balancer subnets', name, api: 'elb' } as const;
    if (subnets.length === 0) return [];
    return action === 'create'
      ? [
          {
            ...target,
            after: input.Subnets,
            command: new AttachLoadBalancerToSubnetsCommand(input),
          },
        ]
      : [
          {
            ...target,
            before: input.Subnets,
            command: new DetachLoadBalancerFromSubnetsCommand(input),
          },
        ];
  };
  const inZoneOf = (subnets: readonly Subnet[], { zone }: Subnet): Subnet | undefined =>
    subnets.find((other) => other.zone === zone);

  const added = wanted.filter((subnet) => !inZoneOf(current, subnet));
  const dropped = current.filter((subnet) => !inZoneOf(wanted, subnet));
  const swaps = current.flatMap((old) => {
    const next = inZoneOf(wanted, old);
    return next && next.id !== old.id ? [...step('delete', [old]), ...step('create', [next])] : [];
  });
  if (swaps.length > 0 && current.length + added.length === 1) return { steps: [], stuck: true };
  return { steps: [...step('create', added), ...swaps, ...step('delete', dropped)], stuck: false };
}

export function diffHealthCheck({ name, healthCheck }: ClassicModel, actual?: HealthCheck): Step[] {
  // Stryker disable next-line Regex: a target that starts with no letter differs either way
  const Target = actual?.Target?.replace(/^[a-z]+/i, (protocol) => protocol.toUpperCase());
  if (isDeepStrictEqual({ ...actual, Target }, healthCheck)) return [];
  const command = new ConfigureHealthCheckCommand({
    LoadBalancerName: name,
    HealthCheck: healthCheck,
  });
  return [update('health check', name, actual, healthCheck, command)];
}

/** A setting without an annotation or a default is left as it is. */
export function diffAttributes(
  { name, attributes: wanted }: ClassicModel,
  { AdditionalAttributes, ...actual }: LoadBalancerAttributes = {},
): Step[] {
  const [log, draining] = [wanted.AccessLog, wanted.ConnectionDraining];
  const agrees = (value: unknown, found: unknown): boolean =>
    value === undefined || value === found;
  const logAgrees =
    agrees(log?.EmitInterval, actual.AccessLog?.EmitInterval) &&
    agrees(log?.S3BucketName, actual.AccessLog?.S3BucketName) &&
    (log?.S3BucketPrefix ?? '') === (actual.AccessLog?.S3BucketPrefix ?? '');
  const same =
    log?.Enabled === (actual.AccessLog?.Enabled ?? false) &&
    (!log.Enabled || logAgrees) &&
    draining?.Enabled === (actual.ConnectionDraining?.Enabled ?? false) &&
    // Stryker disable next-line OptionalChaining: draining is on by now, so AWS has reported it
    (!draining.Enabled || agrees(draining.Timeout, actual.ConnectionDraining?.Timeout)) &&
    wanted.ConnectionSettings?.IdleTimeout === actual.ConnectionSettings?.IdleTimeout &&
    wanted.CrossZoneLoadBalancing?.Enabled === (actual.CrossZoneLoadBalancing?.Enabled ?? false);
  if (same) return [];
  const input = { LoadBalancerName: name, LoadBalancerAttributes: wanted };
  const command = new ModifyLoadBalancerAttributesCommand(input);
  return [update('load balancer attributes', name, actual, wanted, command)];
}

export function diffProxyProtocol(model: ClassicModel, actual: LoadBalancerDescription): Step[] {
  const { name, listeners, proxyProtocol } = model;
  const wantedPorts = new Set(proxyProtocol ? listeners.map((found) => found.InstancePort) : []);
  const current = new Map(
    actual.BackendServerDescriptions?.map((found) => [found.InstancePort, found.PolicyNames ?? []]),
  );
  const steps = [...new Set([...wantedPorts, ...current.keys()])].flatMap((InstancePort) => {
    const before = current.get(InstancePort) ?? [];
    if (before.includes(PROXY_POLICY) === wantedPorts.has(InstancePort)) return [];
    const rest = before.filter((policy) => policy !== PROXY_POLICY);
    const PolicyNames = wantedPorts.has(InstancePort) ? [...rest, PROXY_POLICY] : rest;
    const input = { LoadBalancerName: name, InstancePort, PolicyNames };
    const command = new SetLoadBalancerPoliciesForBackendServerCommand(input);
    return [
      update('backend policies', `${name}:${InstancePort ?? ''}`, before, PolicyNames, command),
    ];
  });
  if (steps.length === 0 || !proxyProtocol) return steps;
  const policy = { name: PROXY_POLICY, type: 'ProxyProtocolPolicyType', key: 'ProxyProtocol' };
  return [...createPolicy(name, actual, { ...policy, value: 'true' }), ...steps];
}

/** `renewedPorts` have new listeners, which have lost the policies of the old ones. */
export function diffTlsPolicy(
  { name, listeners, tlsPolicy }: ClassicModel,
  actual: LoadBalancerDescription,
  renewedPorts: readonly (number | undefined)[],
): Step[] {
  if (!tlsPolicy) return [];
  const policyName = TLS_POLICY_PREFIX + tlsPolicy;
  const steps = listeners.flatMap(({ LoadBalancerPort, SSLCertificateId }) => {
    const before = actual.ListenerDescriptions?.find(
      ({ Listener }) => Listener?.LoadBalancerPort === LoadBalancerPort,
    )?.PolicyNames;
    const inPlace = before?.includes(policyName) && !renewedPorts.includes(LoadBalancerPort);
    if (!SSLCertificateId || inPlace) return [];
    const input = { LoadBalancerName: name, LoadBalancerPort, PolicyNames: [policyName] };
    const command = new SetLoadBalancerPoliciesOfListenerCommand(input);
    // Stryker disable next-line StringLiteral: each of a model's listeners has a port
    const listener = `${name}:${LoadBalancerPort ?? ''}`;
    return [update('listener policies', listener, before, input.PolicyNames, command)];
  });
  if (steps.length === 0) return [];
  const policy = { type: 'SSLNegotiationPolicyType', key: 'Reference-Security-Policy' };
  return [
    ...createPolicy(name, actual, { ...policy, name: policyName, value: tlsPolicy }),
    ...steps,
  ];
}

export function diffInstances(
  name: string,
  current: ReadonlySet<string>,
  wanted: readonly string[],
): Step[] {
  const input = (
    ids: string[],
  ): { LoadBalancerName: string; Instances: { InstanceId: string }[] } => ({
    LoadBalancerName: name,
    Instances: ids.map((InstanceId) => ({ InstanceId })),
  });
  const kept = new Set(wanted);
  const after = wanted.filter((id) => !current.has(id));
  const before = [...current].filter((id) => !kept.has(id));
  const target = { resource: 'load balancer backends', name, api: 'elb' } as const;
  const steps: Step[] = [];
  if (after.length > 0) {
    const command = new RegisterInstancesWithLoadBalancerCommand(input(after));
    steps.push({ ...target, action: 'create', after, command });
  }
  if (before.length > 0) {
    const command = new DeregisterInstancesFromLoadBalancerCommand(input(before));
    steps.push({ ...target, action: 'delete', before, command });
  }
  return steps;
}

function createPolicy(
  LoadBalancerName: string,
  { Policies }: LoadBalancerDescription,
  { name, type, key, value }: Readonly<Record<'name' | 'type' | 'key' | 'value', string>>,
): Step[] {
  if (Policies?.OtherPolicies?.includes(name)) return [];
  const command = new CreateLoadBalancerPolicyCommand({
    LoadBalancerName,
    PolicyName: name,
    PolicyTypeName: type,
    PolicyAttributes: [{ AttributeName: key, AttributeValue: value }],
  });
  const change = {
    action: 'create',
    resource: 'load balancer policy',
    after: { [key]: value },
  } as const;
  const doneIf = ['DuplicatePolicyName'];
  return [{ ...change, name: `${LoadBalancerName}/${name}`, api: 'elb', command, doneIf }];
}

function update(
  resource: string,
  name: string,
  before: unknown,
  after: unknown,
  command: Step['command'],
): Step {
  return { action: 'update', resource, name, before, after, api: 'elb', command };
}
