import { isDeleting, labelOf, type NamespacedObject } from '@outtree/controller-framework';
import { secretsUsedBy } from '../../../views/pod-secrets.js';
import type { PodView } from '../../../views/pods.js';
import { type AccountView, ifHolder, listsSecret } from './accounts.js';

export const INVALID_SINCE = 'kubernetes.io/legacy-token-invalid-since';
const LAST_USED = 'kubernetes.io/legacy-token-last-used';
export const DAY_MS = 86_400_000;

interface TokenUse {
  readonly account: AccountView | undefined;
  /** Those of its namespace. It is asked only if all else says that the token is unused. */
  readonly pods: () => readonly PodView[];
  /** The day on which the API server began to record when tokens are used. */
  readonly trackedSince: string | undefined;
  readonly periodMs: number;
  readonly now: number;
}

export function dayOf(ms: number): string {
  return new Date(ms).toISOString().slice(0, 10);
}

function isDay(text: string | undefined): text is string {
  // Stryker disable next-line StringLiteral: any text that is no date gives NaN
  const ms = Date.parse(text ?? '');
  return !Number.isNaN(ms) && dayOf(ms) === text;
}

/** A generated token is invalidated after one period without use, and deleted after another. */
export function retirementOf(
  secret: NamespacedObject,
  { account, pods, trackedSince, periodMs, now }: TokenUse,
): 'keep' | 'invalidate' | 'delete' {
  const { name, creationTimestamp } = secret.metadata;
  const cutoff = now - periodMs;
  const isPast = (day: string | undefined): boolean =>
    isDay(day) && Date.parse(day) + DAY_MS <= cutoff;
  const unused =
    isPast(trackedSince) &&
    isPast(labelOf(secret, LAST_USED) ?? trackedSince) &&
    Date.parse(creationTimestamp) < cutoff &&
    !isDeleting(secret) &&
    // A Secret that its account does not list was made by hand.
    listsSecret(ifHolder(account, secret), name) &&
    !pods().some((pod) => secretsUsedBy(pod).includes(name));
  if (!unused) return 'keep';
  const invalidSince = labelOf(secret, INVALID_SINCE);
  if (!isDay(invalidSince)) return 'invalidate';
  return isPast(invalidSince) ? 'delete' : 'keep';
}
