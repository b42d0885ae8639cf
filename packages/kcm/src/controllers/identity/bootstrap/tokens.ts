import type { Cache, Projection, Store } from '@outtree/controller-framework';
import { Secret } from '@outtree/controller-framework/kinds';
import { fromBase64 } from '../base64.js';

const RFC_3339 = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d([.,]\d+)?(Z|[+-]\d\d:\d\d)$/;

export interface BootstrapToken {
  readonly expiresAt: number;
  /** Present if the token is well formed and meant for signing. */
  readonly signing?: { readonly id: string; readonly secret: string };
}

export function readBootstrapToken({ metadata, data = {} }: Secret): BootstrapToken {
  const [id, secret] = [fromBase64(data['token-id']), fromBase64(data['token-secret'])];
  const signs =
    fromBase64(data['usage-bootstrap-signing']) === 'true' &&
    /^[a-z\d]{6}$/.test(id) &&
    metadata.name === `bootstrap-token-${id}` &&
    secret !== '';
  return {
    expiresAt: expiryOf(fromBase64(data.expiration)),
    signing: signs ? { id, secret } : undefined,
  };
}

/** The API server refuses a token whose expiration it cannot read, so that one has expired. */
function expiryOf(text: string): number {
  if (text === '') return Infinity;
  // JavaScript would roll 30 February and 24:00 over to the next day that exists.
  const exists = new Date(`${text.slice(0, 19)}Z`).getUTCDate() === Number(text.slice(8, 10));
  return (RFC_3339.test(text) && exists && Date.parse(text.replace(',', '.'))) || 0;
}

export function bootstrapTokensIn(cache: Cache): Store<Projection<Secret, BootstrapToken>> {
  return cache.of(Secret, {
    namespace: 'kube-system',
    fieldSelector: { type: 'bootstrap.kubernetes.io/token' },
    project: readBootstrapToken,
  });
}
