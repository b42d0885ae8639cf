import {
  CreateTargetGroupCommand,
  type TargetGroup,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { CloudError } from '@outtree/cloud-provider-api';
import { hasCode } from '../../clients/errors.js';
import { toAwsTags } from '../../tags.js';
import type { NetworkModel, TargetGroupModel } from '../model/network.js';
import type { Sync } from '../sync.js';
import { creationTags } from '../user-tags.js';
import { deleteTargetGroupStep, probeDifferences, probeFields, probeStep } from './diff.js';
import { userOf } from './ownership.js';

export async function createTargetGroup(
  sync: Sync,
  model: NetworkModel,
  { name, protocol, nodePort, probe }: TargetGroupModel,
): Promise<TargetGroup> {
  const tags = creationTags(sync, model);
  const settings = { ...probeFields(probe), Protocol: protocol, Port: nodePort };
  const reply = await sync.create({
    action: 'create',
    resource: 'target group',
    name,
    after: { protocol, port: nodePort, healthCheck: probe, tags: Object.fromEntries(tags) },
    api: 'elbv2',
    command: new CreateTargetGroupCommand({
      ...settings,
      Name: name,
      VpcId: sync.cloud.vpcId,
      TargetType: 'instance',
      Tags: toAwsTags(tags),
    }),
  });
  const TargetGroupArn = reply?.TargetGroups?.[0]?.TargetGroupArn;
  const group = { ...settings, TargetGroupArn, TargetGroupName: name };
  sync.undo.push(deleteTargetGroupStep(group));
  return group;
}

/**
 * Edits the health check in place, and resolves to the target group as it then is. Gives `undefined`
 * if AWS allows that change only in a new group.
 */
export async function syncProbe(
  sync: Sync,
  { name, probe, keepsProbe }: TargetGroupModel,
  actual: TargetGroup,
): Promise<TargetGroup | undefined> {
  const differences = keepsProbe ? [] : probeDifferences(probe, actual);
  if (differences.length === 0) return actual;
  try {
    await sync.apply(probeStep(probe, actual));
    return { ...actual, HealthCheckPort: probe.port };
  } catch (error) {
    const isInName = ['HealthCheckProtocol', 'HealthCheckIntervalSeconds'];
    const needsAnother =
      hasCode(error, 'InvalidConfigurationRequest', 'ValidationError') &&
      differences.some((field) => isInName.includes(field)) &&
      name !== actual.TargetGroupName;
    if (!needsAnother) throw error;
    return undefined;
  }
}

/** A target group's name has no UID in it, so a Service that was recreated can meet its old one. */
export function requireFree(group: TargetGroup, loadBalancer: string): void {
  const user = userOf(group) ?? loadBalancer;
  if (user === loadBalancer) return;
  throw new CloudError(
    `target group ${group.TargetGroupName ?? ''} belongs to load balancer ${user}; if that one's Service is gone, remove it with "ccm orphans --delete"`,
  );
}
