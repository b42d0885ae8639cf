import { messageOf } from '@outtree/controller-framework';
import type { RealCluster } from '../real-cluster.js';
import type { Check } from './check.js';
import { joining } from './joining.js';
import { operator } from './operator.js';
import { powerLoss } from './power-loss.js';
import { refusedHeartbeats } from './refused-heartbeats.js';
import { rolloutAndDrain } from './rollout-and-drain.js';
import { ccmSwap } from './swap-ccm.js';
import { kcmSwap } from './swap-kcm.js';
import { unreadableSecret } from './unreadable-secret.js';
import { workloads } from './workloads.js';

/**
 * Stages run in turn, and so do the checks of a lane, while the lanes of a stage run side by side.
 * The Secret's fault is mostly waiting, and what runs beside it shows that the manager still works.
 */
const STAGES: readonly (readonly Check[])[][] = [
  [[joining], [operator]],
  [[unreadableSecret], [workloads, rolloutAndDrain, refusedHeartbeats]],
  [[powerLoss, ccmSwap, kcmSwap]],
];

/** The checks of these names, or all if there is no name. */
export function selectChecks(names: readonly string[]): Check[] {
  const all = STAGES.flat(2);
  const known = all.map(({ name }) => name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new Error(`no check is named ${JSON.stringify(unknown)}; there are ${known.join(', ')}`);
  return all.filter(({ name }) => names.length === 0 || names.includes(name));
}

export async function runChecks(cluster: RealCluster, names: readonly string[]): Promise<void> {
  const selected = selectChecks(names);
  for (const lanes of STAGES) {
    await Promise.all(
      lanes.map(async (lane) => {
        for (const check of lane) if (selected.includes(check)) await runCheck(cluster, check);
      }),
    );
  }
}

async function runCheck(cluster: RealCluster, check: Check): Promise<void> {
  const startedAt = performance.now();
  const lines = await check.run(cluster).catch((error: unknown) => {
    throw new Error(`the check ${check.name} failed: ${messageOf(error)}`, { cause: error });
  });
  const seconds = Math.round((performance.now() - startedAt) / 1000);
  console.log([`\n${check.title} (${seconds} s)`, ...lines].join('\n  '));
}
