// Pure: what the parts of an NLB are and what they should be go in, and requests come out.

import { isDeepStrictEqual } from 'node:util';
import {
  type Action,
  CreateListenerCommand,
  DeleteListenerCommand,
  DeleteTargetGroupCommand,
  DeregisterTargetsCommand,
  type Listener,
  ModifyListenerCommand,
  ModifyTargetGroupCommand,
  type ModifyTargetGroupInput,
  RegisterTargetsCommand,
  type TargetGroup,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { type Tags, toAwsTags } from '../../tags.js';
import type { Attributes } from '../model/network-attributes.js';
import type { Probe } from '../model/network-probe.js';
import type { NetworkListener, NetworkModel, TargetGroupModel } from '../model/network.js';
import type { Step } from '../sync.js';

type ProbeFields = Omit<ModifyTargetGroupInput, 'TargetGroupArn'>;

/** AWS's own timeouts, which it does not shorten to fit the interval. */
const USUAL_TIMEOUT = { TCP: 10, HTTP: 6, HTTPS: 10 };

/** `actual` is the target group that is to be changed, if it is not a new one. */
export function probeFields(probe: Probe, actual: TargetGroup = {}): ProbeFields {
  const kept = actual.HealthCheckTimeoutSeconds ?? USUAL_TIMEOUT[probe.protocol];
  return {
    HealthCheckProtocol: probe.protocol,
    HealthCheckPort: probe.port,
    HealthCheckPath: probe.path,
    HealthCheckIntervalSeconds: probe.interval,
    HealthCheckTimeoutSeconds:
      probe.timeout ?? (kept > probe.interval ? probe.interval - 1 : undefined),
    HealthyThresholdCount: probe.healthyThreshold,
    UnhealthyThresholdCount: probe.unhealthyThreshold,
    Matcher: probe.successCodes === undefined ? undefined : { HttpCode: probe.successCodes },
  };
}

export function probeDifferences(probe: Probe, actual: TargetGroup): (keyof ProbeFields)[] {
  const wanted = probeFields(probe, actual);
  const found = { ...actual, Matcher: { HttpCode: actual.Matcher?.HttpCode } };
  return (Object.keys(wanted) as (keyof ProbeFields)[]).filter(
    (field) => wanted[field] !== undefined && !isDeepStrictEqual(wanted[field], found[field]),
  );
}

/** Upstream writes the unhealthy threshold only beside the healthy one, or into a new group. */
export function isThresholdMissed(probe: Probe, actual: TargetGroup): boolean {
  const fields = probeDifferences(probe, actual);
  const carriers = ['HealthyThresholdCount', 'HealthCheckProtocol', 'HealthCheckIntervalSeconds'];
  return (
    fields.includes('UnhealthyThresholdCount') && !fields.some((field) => carriers.includes(field))
  );
}

export function probeStep(probe: Probe, actual: TargetGroup): Step {
  const wanted = probeFields(probe, actual);
  const fields = probeDifferences(probe, actual);
  return {
    action: 'update',
    resource: 'health check',
    name: actual.TargetGroupName ?? '',
    before: Object.fromEntries(fields.map((field) => [field, actual[field]])),
    after: Object.fromEntries(fields.map((field) => [field, wanted[field]])),
    api: 'elbv2',
    command: new ModifyTargetGroupCommand({ ...wanted, TargetGroupArn: actual.TargetGroupArn }),
  };
}

/**
 * The one that the listener uses comes first. A target group in use is kept whatever its name, for
 * upstream's names have changed over time, and a health check is edited in place.
 */
export function matchTargetGroup(
  { name, nodePort, protocol }: TargetGroupModel,
  inOrder: readonly (TargetGroup | undefined)[],
  all: readonly TargetGroup[],
): TargetGroup | undefined {
  return (
    inOrder.find((group) => group?.Port === nodePort && group.Protocol === protocol) ??
    all.find((group) => group.TargetGroupName === name)
  );
}

export function targetsStep(
  { TargetGroupArn, TargetGroupName: name = '', Port }: TargetGroup,
  action: 'create' | 'delete',
  members: readonly string[],
): Step {
  const Targets = members.map((member) => {
    const [Id, port] = member.split(':');
    return { Id, Port: port ? Number(port) : Port };
  });
  const [ids, input] = [Targets.map(({ Id }) => Id), { TargetGroupArn, Targets }];
  const target = { action, resource: 'targets', name, api: 'elbv2' } as const;
  return action === 'create'
    ? { ...target, after: ids, command: new RegisterTargetsCommand(input) }
    : { ...target, before: ids, command: new DeregisterTargetsCommand(input) };
}

export function forwardsTo(listener: Listener | undefined): string | undefined {
  return listener?.DefaultActions?.[0]?.TargetGroupArn;
}

interface ListenerGoal {
  readonly loadBalancerArn: string | undefined;
  readonly listener: NetworkListener;
  readonly targetGroup: TargetGroup;
  readonly tags: Tags;
}

/** Gives `undefined` if the listener is as it should be. */
export function diffListener(
  { name, tlsPolicy }: NetworkModel,
  { loadBalancerArn, listener, targetGroup, tags }: ListenerGoal,
  actual: Listener | undefined,
): Step<{ Listeners?: Listener[] }> | undefined {
  const { port, protocol, alpnPolicy } = listener;
  const [certificate] = listener.certificates;
  const { TargetGroupArn, TargetGroupName } = targetGroup;
  const SslPolicy = certificate ? tlsPolicy : undefined;
  const settings = {
    Port: port,
    Protocol: protocol,
    Certificates: certificate ? [{ CertificateArn: certificate }] : undefined,
    SslPolicy,
    AlpnPolicy: alpnPolicy ? [alpnPolicy] : undefined,
    DefaultActions: [{ Type: 'forward', TargetGroupArn }] satisfies Action[],
  };
  const tls = { certificate, tlsPolicy: SslPolicy, alpnPolicy };
  const after = { protocol, ...tls, targetGroup: TargetGroupName };
  const common = { resource: 'listener', name: `${name}:${port}`, after, api: 'elbv2' } as const;
  if (!actual) {
    const input = { ...settings, LoadBalancerArn: loadBalancerArn, Tags: toAwsTags(tags) };
    return { ...common, action: 'create', command: new CreateListenerCommand(input) };
  }

  const before = summary(actual);
  const same =
    before.protocol === protocol &&
    forwardsTo(actual) === TargetGroupArn &&
    before.certificate?.toLowerCase() === certificate?.toLowerCase() &&
    (SslPolicy ?? actual.SslPolicy) === actual.SslPolicy &&
    !alpnDiffers(listener, actual);
  if (same) return undefined;
  const command = new ModifyListenerCommand({ ...settings, ListenerArn: actual.ListenerArn });
  return { ...common, action: 'update', before, command };
}

export function alpnDiffers({ alpnPolicy }: NetworkListener, { AlpnPolicy }: Listener): boolean {
  return alpnPolicy !== undefined && alpnPolicy !== (AlpnPolicy?.[0] ?? 'None');
}

/** Changes only where the listener sends its traffic. */
export function forwardStep(
  loadBalancer: string,
  listener: Listener,
  { TargetGroupArn, TargetGroupName }: TargetGroup,
): Step {
  return {
    action: 'update',
    resource: 'listener',
    name: `${loadBalancer}:${listener.Port ?? ''}`,
    before: { targetGroup: summary(listener).targetGroup },
    after: { targetGroup: TargetGroupName },
    api: 'elbv2',
    command: new ModifyListenerCommand({
      ListenerArn: listener.ListenerArn,
      DefaultActions: [{ Type: 'forward', TargetGroupArn }],
    }),
  };
}

export function deleteListenerStep(loadBalancer: string, listener: Listener): Step {
  return {
    action: 'delete',
    resource: 'listener',
    name: `${loadBalancer}:${listener.Port ?? ''}`,
    before: summary(listener),
    api: 'elbv2',
    command: new DeleteListenerCommand({ ListenerArn: listener.ListenerArn }),
    doneIf: ['ListenerNotFound'],
  };
}

export function deleteTargetGroupStep({ TargetGroupArn, TargetGroupName = '' }: TargetGroup): Step {
  return {
    action: 'delete',
    resource: 'target group',
    name: TargetGroupName,
    // AWS refuses while a listener uses it.
    removes: false,
    api: 'elbv2',
    command: new DeleteTargetGroupCommand({ TargetGroupArn }),
    doneIf: ['TargetGroupNotFound'],
  };
}

function summary(listener: Listener): Record<string, string | undefined> {
  return {
    protocol: listener.Protocol,
    certificate: listener.Certificates?.[0]?.CertificateArn,
    tlsPolicy: listener.SslPolicy,
    alpnPolicy: listener.AlpnPolicy?.[0],
    targetGroup: forwardsTo(listener)?.split('/')[1],
  };
}

/** The attributes that differ, in families whose members depend on each other. */
export function diffAttributes(wanted: Attributes, actual: Attributes): Attributes[] {
  const families = new Map<string | undefined, Map<string, string>>();
  for (const [key, value] of wanted) {
    if ((actual.get(key) ?? '') === value) continue;
    const [family] = key.split('.');
    families.set(family, (families.get(family) ?? new Map<string, string>()).set(key, value));
  }
  return [...families.values()];
}
