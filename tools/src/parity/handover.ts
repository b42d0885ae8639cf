import { setTimeout as sleep } from 'node:timers/promises';
import { type Plan, stringifyJson } from '@outtree/controller-framework';
import { AGREEMENT_TIMEOUT_MS } from './play.js';
import { namespaceOf } from './run.js';
import type { Scenario } from './suite.js';

/** What ours would change, outside these scenarios. */
export function changesIn({ changes, errors }: Plan, unsettled: readonly Scenario[]): string[] {
  const namespaces = unsettled.map(namespaceOf);
  return [...changes, ...errors]
    .map((entry) => stringifyJson(entry))
    .filter((line) => !namespaces.some((name) => line.includes(name)));
}

/** The same, once an upstream that still runs has had time to settle. */
export async function lastingChanges(
  plan: () => Promise<Plan>,
  unsettled: readonly Scenario[],
): Promise<string[]> {
  const deadline = performance.now() + AGREEMENT_TIMEOUT_MS;
  for (;;) {
    const lines = changesIn(await plan(), unsettled);
    if (lines.length === 0 || performance.now() > deadline) return lines;
    await sleep(2000);
  }
}
