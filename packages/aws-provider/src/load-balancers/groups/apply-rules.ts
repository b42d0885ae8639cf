import {
  AuthorizeSecurityGroupIngressCommand,
  RevokeSecurityGroupIngressCommand,
} from '@aws-sdk/client-ec2';
import { CloudError } from '@outtree/cloud-provider-api';
import { AwsError, hasCode } from '../../clients/errors.js';
import type { Sync } from '../sync.js';
import {
  afterChange,
  type Group,
  makesRoom,
  type Rule,
  type RuleChange,
  ruleText,
  toPermission,
} from './rules.js';

const QUOTA = 'RulesPerSecurityGroupLimitExceeded';

/** Opens before it closes, unless the group is so full that only closing first can work. */
export async function applyRules(sync: Sync, change: RuleChange): Promise<void> {
  const { group, add } = change;
  const revoke = sync.isRehearsal ? [] : change.revoke;
  try {
    await write(sync, group, 'create', add);
  } catch (error) {
    if (!hasCode(error, QUOTA)) throw error;
    if (makesRoom(revoke, add) && (await exchange(sync, { group, add, revoke }))) return;
    throw new CloudError(
      `security group ${group.id} (${group.name}) has ${group.rules.length} inbound rules, and ` +
        `${add.length} more would pass its quota, so its rules stay as they are; use fewer ports ` +
        'or source ranges, raise the quota, or give new NLBs their own group with ' +
        'NLBSecurityGroupMode = Managed',
      { cause: error },
    );
  }
  await write(sync, group, 'delete', revoke);
}

/** Puts the old rules back if AWS refuses the new ones even then. */
async function exchange(sync: Sync, { group, add, revoke }: RuleChange): Promise<boolean> {
  await write(sync, group, 'delete', revoke);
  try {
    await write(sync, group, 'create', add);
    return true;
  } catch (error) {
    if (error instanceof AwsError) await write(sync, group, 'create', revoke);
    if (hasCode(error, QUOTA)) return false;
    throw error;
  }
}

async function write(
  sync: Sync,
  group: Group,
  action: 'create' | 'delete',
  rules: readonly Rule[],
): Promise<void> {
  if (rules.length === 0) return;
  const input = { GroupId: group.id, IpPermissions: rules.map(toPermission) };
  const target = { action, resource: 'inbound rules', name: group.name, api: 'ec2' } as const;
  const shown = rules.map((rule) =>
    rule.description ? `${ruleText(rule)} (${rule.description})` : ruleText(rule),
  );
  try {
    await sync.apply<unknown>(
      action === 'create'
        ? { ...target, after: shown, command: new AuthorizeSecurityGroupIngressCommand(input) }
        : {
            ...target,
            before: shown,
            command: new RevokeSecurityGroupIngressCommand(input),
            doneIf: ['InvalidGroup.NotFound'],
          },
    );
  } catch (error) {
    if (!hasCode(error, 'InvalidPermission.Duplicate', 'InvalidPermission.NotFound')) throw error;
    // EC2 refuses the whole request for one rule that is as asked already.
    const half = Math.ceil(rules.length / 2);
    if (rules.length > 1) {
      await write(sync, group, action, rules.slice(0, half));
      await write(sync, group, action, rules.slice(half));
    }
  }
  const isAdded = action === 'create';
  if (!sync.isHypothetical) sync.account.recentRules.note(group.id, rules, isAdded, sync.now);
  const [add, revoke] = isAdded ? [rules, []] : [[], rules];
  await sync.amend(sync.account.groups, (found) =>
    found.id === group.id ? afterChange({ group: found, add, revoke }) : found,
  );
}
