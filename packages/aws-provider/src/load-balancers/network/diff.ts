// Pure: what the parts of an NLB are and what they should be go in, and requests come out.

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
  type TargetDescription,
  type TargetGroup,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { type Tags, toAwsTags } from '../../tags.js';
import type { NetworkListener, NetworkModel, Probe, TargetGroupModel } from '../model/network.js';
import type { Step } from '../sync.js';

const MAX_TARGETS = 100;

type ProbeFields = Omit<ModifyTargetGroupInput, 'TargetGroupArn'>;

export function probeFields(probe: Probe): ProbeFields {
  return {
    HealthCheckProtocol: probe.protocol,
    HealthCheckPort: probe.port,
    HealthCheckPath: probe.path,
    HealthCheckIntervalSeconds: probe.interval,
    HealthCheckTimeoutSeconds: probe.timeout,
    HealthyThresholdCount: probe.healthyThreshold,
    UnhealthyThresholdCount: probe.unhealthyThreshold,
  };
}

export function probeDifferences(probe: Probe, actual: TargetGroup): (keyof ProbeFields)[] {
  const wanted = probeFields(probe);
  return (Object.keys(wanted) as (keyof ProbeFields)[]).filter(
    (field) => wanted[field] !== undefined && wanted[field] !== actual[field],
  );
}

export function probeStep(probe: Probe, actual: TargetGroup): Step {
  const wanted = probeFields(probe);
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

/** A target group in use is kept whatever its name, for upstream's names have changed over time. */
export function matchTargetGroup(
  { name, nodePort, protocol, probe }: TargetGroupModel,
  attached: readonly TargetGroup[],
  all: readonly TargetGroup[],
): TargetGroup | undefined {
  const suitable = attached.filter(
    (group) =>
      group.Port === nodePort &&
      group.Protocol === protocol &&
      group.HealthCheckProtocol === probe.protocol &&
      group.HealthCheckIntervalSeconds === probe.interval,
  );
  const isNamed = (group: TargetGroup): boolean => group.TargetGroupName === name;
  return suitable.find(isNamed) ?? suitable[0] ?? all.find(isNamed);
}

/** New targets come first, so that the group is never empty on the way. */
export function diffTargets(
  { TargetGroupArn, TargetGroupName: name = '', Port }: TargetGroup,
  current: readonly TargetDescription[],
  wantedIds: readonly string[],
): Step[] {
  const wanted = new Set<string | undefined>(wantedIds);
  const isWanted = (target: TargetDescription): boolean =>
    wanted.has(target.Id) && (target.Port ?? Port) === Port;
  const present = new Set(current.filter(isWanted).map(({ Id }) => Id));
  const missing = wantedIds.filter((id) => !present.has(id)).map((Id) => ({ Id, Port }));
  const common = { resource: 'targets', name, api: 'elbv2' } as const;
  return [
    ...chunks(missing).map((Targets): Step => {
      const command = new RegisterTargetsCommand({ TargetGroupArn, Targets });
      return { ...common, action: 'create', after: Targets.map(({ Id }) => Id), command };
    }),
    ...chunks(current.filter((target) => !isWanted(target))).map((Targets): Step => {
      const command = new DeregisterTargetsCommand({ TargetGroupArn, Targets });
      return { ...common, action: 'delete', before: Targets.map(({ Id }) => Id), command };
    }),
  ];
}

function chunks<T>(items: readonly T[]): T[][] {
  return Array.from({ length: Math.ceil(items.length / MAX_TARGETS) }, (_, index) =>
    items.slice(index * MAX_TARGETS, (index + 1) * MAX_TARGETS),
  );
}

interface ListenerGoal {
  readonly loadBalancerArn: string | undefined;
  readonly listener: NetworkListener;
  readonly targetGroup: TargetGroup;
  readonly tags: Tags;
}

export function diffListener(
  { name, tlsPolicy }: NetworkModel,
  { loadBalancerArn, listener: { port, protocol, certificate }, targetGroup, tags }: ListenerGoal,
  actual: Listener | undefined,
): Step[] {
  const { TargetGroupArn, TargetGroupName } = targetGroup;
  const SslPolicy = certificate ? tlsPolicy : undefined;
  const settings = {
    Port: port,
    Protocol: protocol,
    Certificates: certificate ? [{ CertificateArn: certificate }] : undefined,
    SslPolicy,
    DefaultActions: [{ Type: 'forward', TargetGroupArn }] satisfies Action[],
  };
  const after = { protocol, certificate, tlsPolicy: SslPolicy, targetGroup: TargetGroupName };
  const common = { resource: 'listener', name: `${name}:${port}`, after, api: 'elbv2' } as const;
  if (!actual) {
    const input = { ...settings, LoadBalancerArn: loadBalancerArn, Tags: toAwsTags(tags) };
    return [{ ...common, action: 'create', command: new CreateListenerCommand(input) }];
  }

  const before = summary(actual);
  const same =
    before.protocol === protocol &&
    actual.DefaultActions?.[0]?.TargetGroupArn === TargetGroupArn &&
    before.certificate?.toLowerCase() === certificate?.toLowerCase() &&
    (SslPolicy ?? actual.SslPolicy) === actual.SslPolicy;
  if (same) return [];
  const command = new ModifyListenerCommand({ ...settings, ListenerArn: actual.ListenerArn });
  return [{ ...common, action: 'update', before, command }];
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
    targetGroup: listener.DefaultActions?.[0]?.TargetGroupArn?.split('/')[1],
  };
}

/** The attributes that differ, ready for either of the two requests that modify attributes. */
export function diffAttributes(
  wanted: ReadonlyMap<string, string>,
  actual: ReadonlyMap<string, string>,
): { before: object; after: object; Attributes: { Key: string; Value: string }[] } | undefined {
  const differing = new Map(
    [...wanted].filter(([key, value]) => (actual.get(key) ?? '') !== value),
  );
  if (differing.size === 0) return undefined;
  return {
    before: Object.fromEntries([...actual].filter(([key]) => differing.has(key))),
    after: Object.fromEntries(differing),
    Attributes: toAwsTags(differing),
  };
}
