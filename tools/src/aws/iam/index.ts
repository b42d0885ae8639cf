import { ADMIN_ACCESS_KEY } from '../clients.js';
import type { Account } from '../gaps/account.js';
import { AwsError, type AwsRequest, iamAction, type Layer } from '../protocol.js';
import { asksOf } from './asks.js';
import { statementsOf } from './policies.js';
import { allows, type Statement } from './statements.js';

/** Holds the program under test to the policy that the settings name. */
export function enforcePolicy(account: Account): Layer {
  const known = new Map<string, Statement[]>();
  return (request, next) => {
    const { policy, policyClusters } = account.settings;
    if (policy === 'admin' || !isUnderTest(request)) return next(request);
    const key = [policy, ...policyClusters].join();
    const statements =
      known.get(key) ?? policyClusters.flatMap((clusterId) => statementsOf(policy, clusterId));
    known.set(key, statements);
    const denied = asksOf(account, request).find(
      (ask) => !statements.some((statement) => allows(statement, ask)),
    );
    if (denied) throw accessDenied(request, `${denied.action} on resource: ${denied.arn}`);
    return next(request);
  };
}

/** Upstream's manager is the oracle, and our policy was not written for it. */
function isUnderTest({ accessKey, headers }: AwsRequest): boolean {
  return accessKey !== ADMIN_ACCESS_KEY && !headers['user-agent']?.includes('aws-sdk-go');
}

export function accessDenied(request: AwsRequest, what = iamAction(request)): AwsError {
  const message = `User is not authorized to perform: ${what}`;
  if (request.service === 'kms') return new AwsError('AccessDeniedException', message);
  const code = request.service === 'ec2' ? 'UnauthorizedOperation' : 'AccessDenied';
  return new AwsError(code, message, 403);
}
