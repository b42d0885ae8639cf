import { readdirSync, readFileSync } from 'node:fs';
import { TEST_AGENT } from '../clients.js';
import { type AwsRequest, iamAction } from '../protocol.js';
import type { Statement } from './statements.js';

const FOLDER = new URL('../../../../deploy/iam/', import.meta.url);

/** The statements of the IAM policies in deploy/iam, by file name. */
export const SHIPPED_POLICIES: ReadonlyMap<string, readonly Statement[]> = new Map(
  readdirSync(FOLDER).map((file) => {
    const text = readFileSync(new URL(file, FOLDER), 'utf8');
    return [file, (JSON.parse(text) as { Statement: Statement[] }).Statement];
  }),
);

export const SHIPPED_ACTIONS: ReadonlySet<string> = new Set(
  [...SHIPPED_POLICIES.values()].flat().flatMap(({ Action }) => Action),
);

/** Whether our provider sent it, and none of those policies has its action. */
export function isBeyondShippedPolicies(request: AwsRequest): boolean {
  const agent = request.headers['user-agent'] ?? '';
  const isOurs = agent.includes('aws-sdk-js') && !agent.includes(TEST_AGENT);
  return isOurs && !SHIPPED_ACTIONS.has(iamAction(request));
}
