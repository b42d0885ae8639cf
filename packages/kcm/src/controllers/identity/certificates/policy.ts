import type { Requested } from './request.js';

export const NODE_CLIENT_SIGNER = 'kubernetes.io/kube-apiserver-client-kubelet';

const BACKDATE_MS = 5 * 60_000;
const SHORTEST_LIFE_MS = 10 * 60_000;
/** A shorter life is counted from now, and a longer one from the backdated start. */
const SHORT_LIFE_MS = 8 * 3_600_000;

type Names = Pick<Requested, 'subject' | 'altNames'>;

/** Says why a signer must refuse a request, if it must. */
export type Rule = (names: Names, usages: readonly string[]) => string | undefined;

function usageProblem(usages: readonly string[], required: readonly string[]): string | undefined {
  const allowed = new Set([...required, 'digital signature', 'key encipherment']);
  const missing = required.find((usage) => !usages.includes(usage));
  const extra = usages.find((usage) => !allowed.has(usage));
  if (missing) return `the usages must include "${missing}"`;
  return extra && `the usage "${extra}" is not allowed`;
}

function nodeProblem({ subject: { organization, commonName } }: Names): string | undefined {
  if (organization?.length !== 1 || organization[0] !== 'system:nodes')
    return 'the only organization must be system:nodes';
  if (!commonName?.[0]?.startsWith('system:node:'))
    return 'the common name must begin with system:node:';
  return undefined;
}

export const nodeClientRule: Rule = (names, usages) =>
  names.altNames.length > 0
    ? 'it must have no alternative names'
    : (nodeProblem(names) ?? usageProblem(usages, ['digital signature', 'client auth']));

const nodeServingRule: Rule = (names, usages) =>
  names.altNames.length === 0 || names.altNames.some(({ type }) => type !== 'dns' && type !== 'ip')
    ? 'it must have DNS names or IP addresses, and no other alternative names'
    : (nodeProblem(names) ?? usageProblem(usages, ['digital signature', 'server auth']));

export interface Signer {
  readonly name: string;
  /** As in `--cluster-signing-<flagName>-cert-file`. */
  readonly flagName: string;
  readonly rule: Rule;
}

export const SIGNERS: readonly Signer[] = [
  { name: 'kubernetes.io/kubelet-serving', flagName: 'kubelet-serving', rule: nodeServingRule },
  { name: NODE_CLIENT_SIGNER, flagName: 'kubelet-client', rule: nodeClientRule },
  {
    name: 'kubernetes.io/kube-apiserver-client',
    flagName: 'kube-apiserver-client',
    rule: (_names, usages) => usageProblem(usages, ['client auth']),
  },
  { name: 'kubernetes.io/legacy-unknown', flagName: 'legacy-unknown', rule: () => undefined },
];

export interface Validity {
  readonly notBefore: number;
  readonly notAfter: number;
}

/** It starts in the past, for clocks that are behind, and never outlasts the CA. */
export function validityOf(
  expirationSeconds: number | undefined,
  limits: { readonly longestMs: number; readonly caExpiresAt: number },
  now: number,
): Validity {
  const wantedMs = (expirationSeconds ?? Infinity) * 1000;
  const lifeMs =
    wantedMs > limits.longestMs ? limits.longestMs : Math.max(wantedMs, SHORTEST_LIFE_MS);
  const wholeSecond = now - (now % 1000);
  const notBefore = wholeSecond - BACKDATE_MS;
  const end = (lifeMs < SHORT_LIFE_MS ? wholeSecond : notBefore) + lifeMs;
  return { notBefore, notAfter: Math.min(end, limits.caExpiresAt) };
}
