import {
  CreateTargetGroupCommand,
  DescribeTargetGroupAttributesCommand,
  DescribeTargetHealthCommand,
  ModifyTargetGroupAttributesCommand,
  type TargetDescription,
  type TargetGroup,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { DENIED } from '../../clients/optional-actions.js';
import { fromAwsTags, toAwsTags } from '../../tags.js';
import { backendIds, type Backends, REGISTRATION_MAX_AGE_MS } from '../backends.js';
import { PREFIX } from '../model/annotations.js';
import type { NetworkModel, TargetGroupModel } from '../model/network.js';
import type { Sync } from '../sync.js';
import { creationTags } from '../user-tags.js';
import { diffAttributes, probeDifferences, probeFields, probeStep } from './diff.js';

/** A target that is draining is on its way out, and counts as gone. */
export async function readTargets(
  { cloud, signal }: Sync,
  { TargetGroupArn }: TargetGroup,
): Promise<TargetDescription[]> {
  const command = new DescribeTargetHealthCommand({ TargetGroupArn });
  const { TargetHealthDescriptions = [] } = await cloud.clients.elbv2.send(command, signal);
  return TargetHealthDescriptions.filter(
    ({ TargetHealth }) => TargetHealth?.State !== 'draining',
  ).flatMap(({ Target }) => (Target ? [{ Id: Target.Id, Port: Target.Port }] : []));
}

/** An instance that is stopped or unknown may stay in a target group, but cannot join one. */
export async function eligibleTargets(
  { store, signal }: Sync,
  backends: Backends,
  targets: readonly TargetDescription[],
): Promise<string[]> {
  const present = new Set(targets.map(({ Id }) => Id));
  const mayBeIn = async (id: string): Promise<boolean> =>
    present.has(id) || (await store.byId(id, REGISTRATION_MAX_AGE_MS, signal))?.state === 'running';
  const ids = backendIds(backends);
  const verdicts = await Promise.all(ids.map(mayBeIn));
  return ids.filter((_, index) => verdicts[index]);
}

export async function createTargetGroup(
  sync: Sync,
  model: NetworkModel,
  { name, protocol, nodePort, probe }: TargetGroupModel,
): Promise<TargetGroup> {
  const tags = creationTags(sync, model);
  const reply = await sync.create({
    action: 'create',
    resource: 'target group',
    name,
    after: { protocol, port: nodePort, healthCheck: probe, tags: Object.fromEntries(tags) },
    api: 'elbv2',
    command: new CreateTargetGroupCommand({
      ...probeFields(probe),
      Name: name,
      VpcId: sync.cloud.vpcId,
      TargetType: 'instance',
      Protocol: protocol,
      Port: nodePort,
      Tags: toAwsTags(tags),
    }),
  });
  const TargetGroupArn = reply?.TargetGroups?.[0]?.TargetGroupArn;
  return { TargetGroupArn, TargetGroupName: name, Port: nodePort };
}

/**
 * Upstream ignores the timeout annotation. So that taking over changes nothing, a timeout that
 * alone differs is applied only once someone edits it.
 */
export async function syncProbe(
  sync: Sync,
  { probe }: TargetGroupModel,
  actual: TargetGroup,
): Promise<void> {
  const differences = probeDifferences(probe, actual);
  if (differences.length === 0) return;
  const previous = sync.history.model;
  const edited =
    previous?.kind === 'network' &&
    previous.listeners[0]?.targetGroup.probe.timeout !== probe.timeout;
  if (edited || differences.some((field) => field !== 'HealthCheckTimeoutSeconds')) {
    await sync.apply(probeStep(probe, actual));
    return;
  }
  sync.cannotApply(
    'HealthCheckTimeoutNotChanged',
    `the health check's timeout is ${actual.HealthCheckTimeoutSeconds ?? '?'} seconds; to apply ${PREFIX}healthcheck-timeout, remove it and set it again`,
  );
}

export async function syncTargetGroupAttributes(
  sync: Sync,
  { targetGroupAttributes: wanted }: NetworkModel,
  { TargetGroupArn, TargetGroupName: name = '' }: TargetGroup,
  isNew: boolean,
): Promise<void> {
  if (wanted.size === 0) return;
  const attempt = async <T>(
    verb: string,
    request: () => Promise<T>,
  ): Promise<T | typeof DENIED> => {
    const action = `elasticloadbalancing:${verb}TargetGroupAttributes`;
    const outcome = await sync.cloud.optional.attempt(action, 'target group attributes', request);
    if (outcome === DENIED) {
      const message = `annotation ${PREFIX}target-group-attributes needs the IAM action ${action}`;
      sync.cannotApply('PermissionMissing', message);
    }
    return outcome;
  };

  const describe = new DescribeTargetGroupAttributesCommand({ TargetGroupArn });
  const reply = isNew
    ? undefined
    : await attempt('Describe', () => sync.cloud.clients.elbv2.send(describe, sync.signal));
  const diff =
    reply === DENIED ? undefined : diffAttributes(wanted, fromAwsTags(reply?.Attributes));
  if (!diff) return;
  const { Attributes, ...shown } = diff;
  const command = new ModifyTargetGroupAttributesCommand({ TargetGroupArn, Attributes });
  const resource = 'target group attributes';
  await attempt('Modify', () =>
    sync.apply({ action: 'update', resource, name, ...shown, api: 'elbv2', command }),
  );
}
