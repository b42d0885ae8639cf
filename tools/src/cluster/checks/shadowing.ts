import { deepEqual } from 'node:assert/strict';
import type { ShadowReport } from '@outtree/controller-framework/component';
import { until } from '../until.js';

/**
 * Waits until the live manager has made all that the shadow wants, this controller's work among
 * it. `read` gives what the manual's commands print. Resolves to a line that shows the result.
 */
export async function agreement(controller: string, read: () => Promise<string>): Promise<string> {
  const { disagreements, ended, agreements } = await until('the shadow to settle', async () => {
    const printed = await read();
    const report = JSON.parse(printed.slice(printed.indexOf('{'))) as ShadowReport;
    return report.pending === 0 && !report.untried.includes(controller) && report;
  });
  deepEqual([...disagreements, ...ended], []);
  const total = Object.values(agreements).reduce((sum, count) => sum + count, 0);
  return `the shadow agreed on ${total} changes, and disagreed on none`;
}
