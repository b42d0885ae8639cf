import type { Metrics } from '../support/metrics.js';
import type { Manager } from './manager.js';

/** A busy cluster always has a key that has just lost a race. */
const IN_A_ROW = 3;

/** Serves how many keys keep failing, which the count of retries cannot tell from passing failures. */
export function reportFailingKeys(
  manager: Pick<Manager, 'failures'> & { readonly controllers: readonly { name: string }[] },
  metrics: Metrics,
): void {
  const failing = metrics.gauge({
    name: 'controller_failing_keys',
    help: `Keys whose last ${IN_A_ROW} or more reconciles have failed.`,
    labelNames: ['controller'],
  });
  metrics.beforeScrape(() => {
    for (const { name: controller } of manager.controllers) failing.set({ controller }, 0);
    for (const { controller, failures } of manager.failures)
      if (failures >= IN_A_ROW) failing.inc({ controller });
  });
}
