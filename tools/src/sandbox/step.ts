import { waitFor } from '@outtree/controller-framework/testing';
import type { Sandbox } from './sandbox.js';

const STEP_TIMEOUT_MS = 120_000;

/** One thing that the sandbox shows. */
export interface Step {
  readonly title: string;
  /** Sets it going. */
  act?(sandbox: Sandbox): Promise<unknown>;
  /** Resolves to the lines that show the result, or to `undefined` while it does not hold. */
  observe(sandbox: Sandbox): Promise<readonly string[] | undefined>;
}

/** Resolves to the lines that show the step's result, once it holds. */
export async function takeStep(step: Step, sandbox: Sandbox): Promise<readonly string[]> {
  await step.act?.(sandbox);
  return waitFor('that result', () => step.observe(sandbox), { timeoutMs: STEP_TIMEOUT_MS });
}

/** One line for each item, or `undefined` unless there are items and every one has a line. */
export function linesFor<T>(
  items: readonly T[],
  describe: (item: T) => string | false | undefined,
): string[] | undefined {
  const lines = items.map(describe).filter((line) => typeof line === 'string');
  return lines.length > 0 && lines.length === items.length ? lines : undefined;
}
