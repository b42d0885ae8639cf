import { createHash } from 'node:crypto';
import type { KubeObject } from '@outtree/controller-framework';
import type { Secret } from '@outtree/controller-framework/kinds';
import { withAnnotations } from '../../../labels.js';
import { toBase64 } from '../base64.js';
import { ACCOUNT_UID } from './accounts.js';

/** What is kept of a token Secret's data. */
interface Filling {
  readonly hasToken: boolean;
  readonly caDigest: string;
}

// Stryker disable next-line StringLiteral: any default differs from every CA
function digestOf(encoded = ''): string {
  return createHash('sha256').update(encoded).digest('base64');
}

export function fillingOf({ data }: Secret): Filling {
  return { hasToken: Boolean(data?.token && data.namespace), caDigest: digestOf(data?.['ca.crt']) };
}

export function isFilled({ hasToken, caDigest }: Filling, ca: string): boolean {
  return hasToken && (!ca || caDigest === digestOf(toBase64(ca)));
}

/** The Secret with what it lacks. A token that it has stays, since clients hold it. */
export function filled<S extends Secret>(
  secret: S,
  account: KubeObject,
  ca: string,
  signToken: () => string,
): S {
  const { metadata, data = {} } = secret;
  const { token = '', namespace = '' } = data;
  return {
    ...withAnnotations(secret, { [ACCOUNT_UID]: account.metadata.uid }),
    data: {
      ...data,
      ...(ca && { 'ca.crt': toBase64(ca) }),
      namespace: namespace || toBase64(metadata.namespace),
      token: token || toBase64(signToken()),
    },
  };
}
