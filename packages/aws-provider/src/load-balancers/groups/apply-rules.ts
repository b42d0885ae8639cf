import {
  AuthorizeSecurityGroupIngressCommand,
  RevokeSecurityGroupIngressCommand,
} from '@aws-sdk/client-ec2';
import { CloudError } from '@outtree/cloud-provider-api';
import { hasCode } from '../../clients/errors.js';
import type { Sync } from '../sync.js';
import {
  type Group,
  type Rule,
  type RuleChange,
  ruleText,
  toPermission,
  without,
} from './rules.js';

const QUOTA = 'RulesPerSecurityGroupLimitExceeded';

/** Opens before it closes, unless the group is so full that only closing first can work. */
export async function applyRules(sync: Sync, { group, add, revoke }: RuleChange): Promise<void> {
  try {
    await write(sync, group, 'create', add);
  } catch (error) {
    if (!hasCode(error, QUOTA)) throw error;
    if (revoke.length < add.length) {
      throw new CloudError(
        `security group ${group.id} (${group.name}) has ${group.rules.length} inbound rules, and ` +
          `${add.length} more would pass its quota; use fewer ports or source ranges, raise the ` +
          'quota, or give new NLBs their own group with NLBSecurityGroupMode = Managed',
        { cause: error },
      );
    }
    await write(sync, group, 'delete', revoke);
    await write(sync, group, 'create', add);
    return;
  }
  await write(sync, group, 'delete', revoke);
  await sync.pretend(sync.account.groups, (found) =>
    found.id === group.id ? { ...found, rules: [...without(found.rules, revoke), ...add] } : found,
  );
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
    if (rules.length === 1) return;
    // EC2 refuses the whole request for one rule that is in place already.
    const groups = await sync.account.groups(Infinity, sync.signal);
    const absent = without(rules, groups.find(({ id }) => id === group.id)?.rules ?? []);
    const left = action === 'create' ? absent : without(rules, absent);
    const parts = left.length < rules.length ? [left] : rules.map((rule) => [rule]);
    for (const part of parts) await write(sync, group, action, part);
  }
}
