import { formatReport } from '../command-report.js';

export interface Finding {
  /** What was checked, such as `rights`. */
  readonly check: string;
  readonly status: 'ok' | 'warning' | 'error' | 'unchecked';
  readonly message: string;
  /** Given for every warning and error. */
  readonly remedy?: string;
}

const STATUS_WIDTH = 'unchecked'.length;

export function isProblem({ status }: Finding): boolean {
  return status === 'warning' || status === 'error';
}

/** The findings, or one that says that all is well if there are none. */
export function orOk(findings: readonly Finding[], check: string, message: string): Finding[] {
  return findings.length > 0 ? [...findings] : [{ check, status: 'ok', message }];
}

/** Prints a doctor's report, and gives its exit code. */
export function reportFindings(
  findings: readonly Finding[],
  format: 'text' | 'json',
  print: (text: string) => void,
): number {
  const problems = findings.filter(isProblem).length;
  const lines = findings.flatMap(({ check, status, message, remedy }) => [
    `${status.padEnd(STATUS_WIDTH)} ${check}: ${message}`,
    ...(remedy ? [`${''.padEnd(STATUS_WIDTH)} remedy: ${remedy}`] : []),
  ]);
  const summary = problems > 0 ? `${problems} to look into.` : 'No problems found.';
  print(formatReport(format, { findings }, [...lines, summary]));
  return problems > 0 ? 2 : 0;
}
