import { Lease } from '../../kinds/cluster.js';
import { ServiceAccount } from '../../kinds/core.js';
import type { Kind } from '../../kinds/kind.js';
import type { Right } from '../../manager/right.js';
import type { ObjectName } from '../../values/object.js';
import { type Access, userOf } from './access.js';
import { type Finding, orOk } from './findings.js';
import { ACCOUNTS_NAMESPACE, describeRights, type Need, needsOf, type Running } from './needs.js';

const check = 'rights';

/** Whether each part of the program may do its work, under the identity that it would have. */
export async function checkRights(access: Access, running: Running): Promise<Finding[]> {
  const ownUser = (await access.ownUser()) ?? "the kubeconfig's identity";
  const needs = needsOf(running);
  const accounts = new Set(needs.flatMap(({ account }) => account ?? []));
  const accountNames = [...accounts].map((name) => ({ namespace: ACCOUNTS_NAMESPACE, name }));
  const creations: Need[] = [
    { of: 'the first leader', rights: await toCreate(access, Lease, running.leases) },
    { of: 'a new controller', rights: await toCreate(access, ServiceAccount, accountNames) },
  ];

  const findings: Finding[] = [];
  const curedByAccount: string[] = [];
  const unanswered: Need[] = [];
  for (const need of [...needs, ...creations]) {
    const { refused, isUnsure } = await access.lacking(need.rights, need.account);
    if (isUnsure) unanswered.push(need);
    if (refused.length === 0) continue;
    if (await isCuredByAccount(access, need)) curedByAccount.push(need.of);
    else findings.push(refusal(need, refused, ownUser));
  }
  if (curedByAccount.length > 0) {
    findings.unshift({
      check,
      status: 'error',
      message: `${ownUser} may not do the work of ${curedByAccount.join(', ')}`,
      remedy: 'add --use-service-account-credentials, because their ServiceAccounts may',
    });
  }
  if (unanswered.length > 0) {
    findings.push({
      check,
      status: 'unchecked',
      message: `the API server did not answer for ${unanswered.map(({ of }) => of).join(', ')}; to ask about a ServiceAccount, ${ownUser} must be allowed to create subjectaccessreviews`,
    });
  }
  const others = accounts.size > 0 ? ` and ${accounts.size} ServiceAccounts` : '';
  const count = running.participants.length;
  return orOk(findings, check, `${ownUser}${others} may do the work of ${count} controllers`);
}

/** The right to create these objects, unless the program would find them all. */
async function toCreate(
  access: Access,
  kind: Kind,
  names: readonly Required<ObjectName>[],
): Promise<Right[]> {
  const found = await Promise.all(
    names.map((name) => access.client.get(kind, name).catch(() => undefined)),
  );
  return names
    .filter((_name, index) => !found[index])
    .map(({ namespace }) => ({ verbs: ['create'], on: kind, namespace }));
}

async function isCuredByAccount(access: Access, { rights, unusedAccount }: Need): Promise<boolean> {
  if (unusedAccount === undefined) return false;
  const { refused, isUnsure } = await access.lacking(rights, unusedAccount);
  return refused.length === 0 && !isUnsure;
}

function refusal({ of, account }: Need, refused: readonly Right[], ownUser: string): Finding {
  const user = account === undefined ? ownUser : userOf(account);
  const stock =
    account === undefined
      ? ", or give the manager's own kubeconfig"
      : '; the API server makes the stock role at its start, if it has the same feature gates';
  return {
    check,
    status: 'error',
    message: `for ${of}, ${user} may not ${describeRights(refused)}`,
    remedy: `bind ${user} to a role that allows this${stock}`,
  };
}
