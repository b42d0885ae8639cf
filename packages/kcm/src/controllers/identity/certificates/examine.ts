import { messageOf } from '@outtree/controller-framework';
import type { CertificateSigningRequest } from '@outtree/controller-framework/kinds';
import type { Rule } from './policy.js';
import { loadX509 } from './load-x509.js';
import { type Requested } from './request.js';

/** What a request asks for, or why it cannot be read or breaks the rule. */
export async function examine(
  { request, usages = [] }: CertificateSigningRequest['spec'],
  rule: Rule,
): Promise<Requested | { readonly problem: string }> {
  const { parseRequest } = await loadX509();
  try {
    const requested = parseRequest(request);
    const problem = rule(requested, usages);
    return problem ? { problem } : requested;
  } catch (error) {
    return { problem: `it cannot be read: ${messageOf(error)}` };
  }
}
