import type { Finding } from '@outtree/cloud-provider-api';

/** What the essential checks have shown so far. */
export interface Verdict {
  /** `provisional` is a pass for want of evidence. */
  readonly standing: 'unknown' | 'failed' | 'provisional' | 'passed';
  /** Why the program is not ready. */
  readonly problem?: string;
}

export const NO_VERDICT: Verdict = { standing: 'unknown', problem: 'the cloud is not checked yet' };

export function verdictOn(findings: readonly Finding[]): Verdict {
  const errors = findings
    .filter(({ status }) => status === 'error')
    .map(({ check, message, remedy }) => `${check}: ${message}${remedy ? `; ${remedy}` : ''}`);
  if (errors.length > 0) return { standing: 'failed', problem: errors.join('. ') };
  const lacksEvidence = findings.some(({ status }) => status === 'unchecked');
  return { standing: lacksEvidence ? 'provisional' : 'passed' };
}

/** A throttled or lost request neither stops the changes nor allows them. */
export function afterNoAnswer(last: Verdict, cause: string): Verdict {
  return last.standing === 'failed'
    ? last
    : { standing: last.standing, problem: `cannot check the cloud: ${cause}` };
}

export function allowsChanges({ standing }: Verdict): boolean {
  return standing === 'passed' || standing === 'provisional';
}

/** Whether a change waits for a fresh check. */
export function isOpen({ standing }: Verdict): boolean {
  return standing === 'unknown' || standing === 'provisional';
}
