import { isForbidden } from '../../client/errors.js';
import { messageOf, UsageError } from '../../support/errors.js';
import type { Finding } from './findings.js';

type Check = () => readonly Finding[] | Promise<readonly Finding[]>;

/** Runs every check, by name. One that throws becomes a finding, and stops no other. */
export async function runChecks(
  checks: Readonly<Record<string, Check>>,
  signal: AbortSignal,
): Promise<Finding[]> {
  const results = Object.entries(checks).map(async ([check, run]) => {
    try {
      return await run();
    } catch (error) {
      signal.throwIfAborted();
      // The check of the rights reports a refusal that the manager itself would meet.
      if (isForbidden(error))
        return { check, status: 'unchecked' as const, message: messageOf(error) };
      return failureOf(check, error);
    }
  });
  return (await Promise.all(results)).flat();
}

export function failureOf(check: string, error: unknown): Finding {
  const message = messageOf(error);
  const remedy =
    error instanceof UsageError
      ? 'correct the flag or its file'
      : "check the kubeconfig's credentials and the way to the API server";
  return { check, status: 'error', message, remedy };
}
