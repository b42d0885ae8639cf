// Pure: what a classic load balancer is and what it should be go in, and requests come out.

import { isDeepStrictEqual } from 'node:util';
import {
  AttachLoadBalancerToSubnetsCommand,
  ConfigureHealthCheckCommand,
  CreateLoadBalancerPolicyCommand,
  DeregisterInstancesFromLoadBalancerCommand,
  DetachLoadBalancerFromSubnetsCommand,
  type HealthCheck,
  type ListenerDescription,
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
import { isSecure } from './listener-diff.js';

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
  current: readonly Subnet[],
  wanted: readonly Subnet[],
): { added: Subnet[]; swaps: [old: Subnet, next: Subnet][]; dropped: Subnet[]; stuck: boolean } {
  const inZoneOf = (subnets: readonly Subnet[], { zone }: Subnet): Subnet | undefined =>
    subnets.find((other) => other.zone === zone);

  const added = wanted.filter((subnet) => !inZoneOf(current, subnet));
  const dropped = current.filter((subnet) => !inZoneOf(wanted, subnet));
  const swaps = current.flatMap((old): [Subnet, Subnet][] => {
    const next = inZoneOf(wanted, old);
    return next && next.id !== old.id ? [[old, next]] : [];
  });
  const stuck = swaps.length > 0 && current.length + added.length === 1;
  return { added, swaps: stuck ? [] : swaps, dropped, stuck };
}

export function subnetsStep(
  name: string,
  action: 'create' | 'delete',
  subnets: readonly Subnet[],
): Step {
  const input = { LoadBalancerName: name, Subnets: subnets.map(({ id }) => id) };
  const target = { action, resource: 'load balancer subnets', name, api: 'elb' } as const;
  return action === 'create'
    ? { ...target, after: input.Subnets, command: new AttachLoadBalancerToSubnetsCommand(input) }
    : {
        ...target,
        before: input.Subnets,
        command: new DetachLoadBalancerFromSubnetsCommand(input),
      };
}

/** What the model lacks stays as it is. */
export function diffHealthCheck({ name, healthCheck }: ClassicModel, actual?: HealthCheck): Step[] {
  // Stryker disable next-line Regex: a target that starts with no letter differs either way
  const Target = actual?.Target?.replace(/^[a-z]+/i, (protocol) => protocol.toUpperCase());
  const wanted = { ...actual, Target, ...healthCheck } as HealthCheck;
  if (isDeepStrictEqual({ ...actual, Target }, wanted)) return [];
  const command = new ConfigureHealthCheckCommand({ LoadBalancerName: name, HealthCheck: wanted });
  return [update('health check', name, actual, wanted, command)];
}

export type Section = Exclude<keyof LoadBalancerAttributes, 'AdditionalAttributes'>;

/** A setting without an annotation or a default is left as it is, and so is an invalid one. */
export function differingSections(
  { attributes: wanted }: ClassicModel,
  actual: LoadBalancerAttributes = {},
): Section[] {
  const [log, draining] = [wanted.AccessLog, wanted.ConnectionDraining];
  const agrees = (value: unknown, found: unknown): boolean =>
    value === undefined || value === found;
  const logAgrees =
    agrees(log?.EmitInterval, actual.AccessLog?.EmitInterval) &&
    agrees(log?.S3BucketName, actual.AccessLog?.S3BucketName) &&
    (log?.S3BucketPrefix ?? '') === (actual.AccessLog?.S3BucketPrefix ?? '');
  const same: Record<Section, boolean> = {
    AccessLog:
      agrees(log?.Enabled, actual.AccessLog?.Enabled ?? false) && (!log?.Enabled || logAgrees),
    ConnectionDraining:
      agrees(draining?.Enabled, actual.ConnectionDraining?.Enabled ?? false) &&
      // Stryker disable next-line OptionalChaining: draining is on by now, so AWS has reported it
      (!draining?.Enabled || agrees(draining.Timeout, actual.ConnectionDraining?.Timeout)),
    ConnectionSettings: agrees(
      wanted.ConnectionSettings?.IdleTimeout,
      actual.ConnectionSettings?.IdleTimeout,
    ),
    CrossZoneLoadBalancing: agrees(
      wanted.CrossZoneLoadBalancing?.Enabled,
      actual.CrossZoneLoadBalancing?.Enabled ?? false,
    ),
  };
  return (Object.keys(same) as Section[]).filter((section) => !same[section]);
}

export function attributesStep(
  { name, attributes }: ClassicModel,
  actual: LoadBalancerAttributes,
  sections: readonly Section[],
): Step {
  const pick = (all: LoadBalancerAttributes): LoadBalancerAttributes =>
    Object.fromEntries(sections.map((section) => [section, all[section]]));
  const input = { LoadBalancerName: name, LoadBalancerAttributes: pick(attributes) };
  const command = new ModifyLoadBalancerAttributesCommand(input);
  return update('load balancer attributes', name, pick(actual), pick(attributes), command);
}

/** For the listeners that the load balancer has now. */
export function diffProxyProtocol(model: ClassicModel, actual: LoadBalancerDescription): Step[] {
  const { name, proxyProtocol } = model;
  if (proxyProtocol === undefined) return [];
  const listeners = proxyProtocol ? (actual.ListenerDescriptions ?? []) : [];
  const wantedPorts = new Set(listeners.map(({ Listener }) => Listener?.InstancePort));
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

/** For the listeners that the load balancer has now. */
export function diffTlsPolicy(
  { name, tlsPolicy }: ClassicModel,
  actual: LoadBalancerDescription,
): Step[] {
  if (!tlsPolicy) return [];
  const policyName = TLS_POLICY_PREFIX + tlsPolicy;
  // Stryker disable next-line ArrayDeclaration: text has no listener either
  const steps = (actual.ListenerDescriptions ?? [])
    .filter(
      ({ Listener, PolicyNames }) =>
        isSecure(Listener?.Protocol) && !PolicyNames?.includes(policyName),
    )
    .map((found) => policiesStep(name, found, [policyName]));
  if (steps.length === 0) return [];
  const policy = { type: 'SSLNegotiationPolicyType', key: 'Reference-Security-Policy' };
  return [
    ...createPolicy(name, actual, { ...policy, name: policyName, value: tlsPolicy }),
    ...steps,
  ];
}

export function policiesStep(
  name: string,
  { Listener, PolicyNames: before }: ListenerDescription,
  PolicyNames: string[],
): Step {
  const LoadBalancerPort = Listener?.LoadBalancerPort;
  const input = { LoadBalancerName: name, LoadBalancerPort, PolicyNames };
  const command = new SetLoadBalancerPoliciesOfListenerCommand(input);
  // Stryker disable next-line StringLiteral: each listener has a port
  const listener = `${name}:${LoadBalancerPort ?? ''}`;
  return update('listener policies', listener, before, PolicyNames, command);
}

export function instancesStep(
  name: string,
  action: 'create' | 'delete',
  ids: readonly string[],
): Step {
  const input = { LoadBalancerName: name, Instances: ids.map((InstanceId) => ({ InstanceId })) };
  const target = { action, resource: 'load balancer backends', name, api: 'elb' } as const;
  return action === 'create'
    ? { ...target, after: ids, command: new RegisterInstancesWithLoadBalancerCommand(input) }
    : { ...target, before: ids, command: new DeregisterInstancesFromLoadBalancerCommand(input) };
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
