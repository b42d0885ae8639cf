import type { Finding } from '@outtree/cloud-provider-api';

/** A finding, before it is given the name of its check. */
export type Verdict = Omit<Finding, 'check'>;

export const ok = (message: string): Verdict => ({ status: 'ok', message });

export const unchecked = (message: string): Verdict => ({ status: 'unchecked', message });

export const warning = (message: string, remedy: string): Verdict => ({
  status: 'warning',
  message,
  remedy,
});

export const failure = (message: string, remedy: string): Verdict => ({
  status: 'error',
  message,
  remedy,
});

/** Our errors and warnings read "cause; remedy". */
export function fromMessage(verdict: typeof warning, text: string, otherwise: string): Verdict {
  const end = text.lastIndexOf('; ');
  return end < 0 ? verdict(text, otherwise) : verdict(text.slice(0, end), text.slice(end + 2));
}

export function orOk(verdicts: readonly Verdict[], message: string): Verdict[] {
  return verdicts.length > 0 ? [...verdicts] : [ok(message)];
}
