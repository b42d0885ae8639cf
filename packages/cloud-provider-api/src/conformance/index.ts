import { backendRules } from './backends.js';
import { startRules } from './calls.js';
import { diagnosticsRules } from './diagnostics.js';
import { instanceTagRules } from './instance-tags.js';
import { instanceRules } from './instances.js';
import { loadBalancerRules } from './load-balancers.js';
import { orphanRules } from './orphans.js';
import { otherClusterRules } from './other-cluster.js';
import { pagingRules } from './paging.js';
import { removalRules } from './removals.js';
import { routeRules } from './routes.js';
import { reasonToSkip } from './rule.js';
import { isBasicProvider, serviceFieldRules } from './service-fields.js';
import type { TestCloud } from './test-cloud.js';
import { inTrial } from './trial.js';
import { volumeRules } from './volumes.js';
import { zoneRules } from './zones.js';

export type {
  LoadBalancerFacts,
  MachineFacts,
  ServiceField,
  TestCloud,
  TestCluster,
} from './test-cloud.js';

export interface ConformanceCheck {
  /** Starts with the capability, as in `routes: delete can be repeated`. */
  readonly name: string;
  /** Resets the cloud first, so run one check at a time. Rejects if the provider fails. */
  readonly run: () => Promise<void>;
}

export interface SkippedCheck {
  readonly name: string;
  /** Names the member of the test cloud that decides it. */
  readonly reason: string;
}

/** The checks to run. Those that cannot run are not among them, so that none seems to pass. */
export type ConformanceChecks = ConformanceCheck[] & { readonly skipped: readonly SkippedCheck[] };

export interface ConformanceOptions {
  /** When one check fails, and its calls are aborted. The default is two minutes. */
  readonly timeoutMs?: number;
}

const RULES = [
  startRules,
  instanceRules,
  zoneRules,
  instanceTagRules,
  loadBalancerRules,
  backendRules,
  serviceFieldRules,
  removalRules,
  routeRules,
  volumeRules,
  orphanRules,
  diagnosticsRules,
  otherClusterRules,
  pagingRules,
].flat();

/** The checks for each capability that the cloud's provider has. It resets the cloud. */
export async function conformanceChecks(
  cloud: TestCloud,
  { timeoutMs = 120_000 }: ConformanceOptions = {},
): Promise<ConformanceChecks> {
  const rules = await inTrial(cloud, timeoutMs, (trial) =>
    RULES.filter(
      ({ needs, appliesTo }) =>
        needs.every((capability) => trial.has(capability)) && appliesTo?.(trial) !== false,
    ),
  );
  if (rules.length === 0) throw new Error('the provider has no capability to check');
  // A provider that fails here is spared nothing, and the checks then say what is wrong with it.
  const isBasic =
    !cloud.ignoredFields && (await inTrial(cloud, timeoutMs, isBasicProvider).catch(() => false));

  const checks: ConformanceCheck[] = [];
  const skipped: SkippedCheck[] = [];
  for (const rule of rules) {
    const [{ name }, reason] = [rule, reasonToSkip(rule, cloud, isBasic)];
    if (reason) skipped.push({ name, reason });
    else checks.push({ name, run: () => inTrial(cloud, timeoutMs, (trial) => rule.check(trial)) });
  }
  return Object.assign(checks, { skipped });
}
