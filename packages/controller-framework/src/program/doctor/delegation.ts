import { SubjectAccessReview, TokenReview } from '../../kinds/access.js';
import { ConfigMap } from '../../kinds/core.js';
import type { Right } from '../../manager/right.js';
import type { ServingValues } from '../../serving/flags.js';
import type { Access } from './access.js';
import { type Finding, orOk } from './findings.js';
import { describeRights } from './needs.js';

export type Delegation = 'authentication' | 'authorization';

const READ_AUTHORITIES: Right = {
  verbs: ['get'],
  on: ConfigMap,
  namespace: 'kube-system',
  name: 'extension-apiserver-authentication',
};

/** Whether the port could ask the API server about its callers. */
export async function checkDelegation(
  check: Delegation,
  flags: ServingValues,
  accessWith: (flagName: string, path: string) => Promise<Access>,
): Promise<Finding[]> {
  const flagName = `${check}-kubeconfig` as const;
  if (!flags[flagName]) {
    const message = `--${flagName} is not set, so a token opens /metrics only if the manager's pod has a ServiceAccount`;
    return [{ check, status: 'unchecked', message }];
  }
  const access = await accessWith(flagName, flags[flagName]);
  const { refused, isUnsure } = await access.lacking(rightsFor(check, flags));
  if (isUnsure) throw new Error(`--${flagName}: its API server does not say what it may do`);
  const findings = refused.map((right): Finding => ({
    check,
    status: 'error',
    message: `--${flagName} may not ${describeRights([right])}`,
    remedy: `bind its identity to ${right.on === ConfigMap ? 'the Role extension-apiserver-authentication-reader in kube-system' : 'the ClusterRole system:auth-delegator'}`,
  }));
  return orOk(findings, check, `--${flagName} may review callers`);
}

function rightsFor(delegation: Delegation, flags: ServingValues): Right[] {
  if (delegation === 'authorization') return [{ verbs: ['create'], on: SubjectAccessReview }];
  const canDoWithout =
    flags['authentication-skip-lookup'] ||
    flags['authentication-tolerate-lookup-failure'] ||
    (flags['client-ca-file'] && flags['requestheader-client-ca-file']);
  return [{ verbs: ['create'], on: TokenReview }, ...(canDoWithout ? [] : [READ_AUTHORITIES])];
}
