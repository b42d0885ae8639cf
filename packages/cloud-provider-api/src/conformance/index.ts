import { inspectionRules } from './inspection.js';
import { instanceRules } from './instances.js';
import { loadBalancerRules } from './load-balancers.js';
import { routeRules } from './routes.js';
import type { TestCloud } from './test-cloud.js';
import { Trial } from './trial.js';
import { volumeRules } from './volumes.js';

export type { TestCloud } from './test-cloud.js';

export interface ConformanceCheck {
  /** Starts with the capability, as in `routes: delete can be repeated`. */
  readonly name: string;
  /** Resets the cloud first, so run one check at a time. Rejects if the provider fails. */
  readonly run: () => Promise<void>;
}

export interface ConformanceOptions {
  /** When to abort the calls of one check. The default is two minutes. */
  readonly timeoutMs?: number;
}

const RULES = [instanceRules, loadBalancerRules, routeRules, volumeRules, inspectionRules].flat();

/** The checks for each capability that the cloud's provider has. It resets the cloud. */
export async function conformanceChecks(
  cloud: TestCloud,
  { timeoutMs = 120_000 }: ConformanceOptions = {},
): Promise<ConformanceCheck[]> {
  async function inTrial<Result>(body: (trial: Trial) => Result): Promise<Awaited<Result>> {
    const trial = new Trial(cloud, AbortSignal.timeout(timeoutMs));
    try {
      await trial.startOver();
      return await body(trial);
    } finally {
      trial.close();
    }
  }

  const rules = await inTrial((trial) =>
    RULES.filter(({ needs }) => needs.every((capability) => trial.has(capability))),
  );
  if (rules.length === 0) throw new Error('the provider has no capability to check');
  return rules.map((rule) => ({
    name: rule.name,
    run: () => inTrial((trial) => rule.check(trial)),
  }));
}
