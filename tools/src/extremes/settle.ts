import { setTimeout as sleep } from 'node:timers/promises';
import type { Subject } from './subject.js';

/** Longer than any controller gathers changes for. */
const QUIET_MS = 1100;
const POLL_MS = 100;
/** Timers alone use less in that time. */
const IDLE_CPU_SECONDS = 0.035;

const PATIENCE_MS = 300_000;

function cpuOf(subjects: readonly Subject[]): number {
  return subjects.reduce((sum, { cpuSeconds }) => sum + cpuSeconds, 0);
}

/**
 * Resolves to the CPU seconds that the managers spend from the start of `cause` until they rest.
 * It gives up on them as soon as they have spent more than `budget`.
 */
export async function workOf(
  subjects: readonly Subject[],
  budget: number,
  cause: (signal: AbortSignal) => Promise<unknown>,
): Promise<number> {
  const start = cpuOf(subjects);
  const ended = new AbortController();
  const { signal } = ended;
  const guard = async (): Promise<never> => {
    while (cpuOf(subjects) - start <= budget) await sleep(POLL_MS, undefined, { signal });
    throw new Error(`the work passed its budget of ${budget.toFixed(1)} s of CPU`);
  };
  const caused = cause(signal);
  try {
    return (await Promise.race([guard(), caused.then(() => cpuAtRest(subjects, signal))])) - start;
  } finally {
    ended.abort();
    await Promise.allSettled([caused]);
  }
}

/** They are asked only when their CPU is quiet, since answering is work too. */
async function cpuAtRest(subjects: readonly Subject[], signal: AbortSignal): Promise<number> {
  const deadline = performance.now() + PATIENCE_MS;
  let quiet = { since: performance.now(), cpu: cpuOf(subjects) };
  while (performance.now() < deadline) {
    await sleep(POLL_MS, undefined, { signal });
    if (cpuOf(subjects) - quiet.cpu <= IDLE_CPU_SECONDS) {
      if (performance.now() - quiet.since < QUIET_MS) continue;
      const answers = await Promise.all(subjects.map((subject) => subject.isIdle()));
      if (answers.every(Boolean)) return quiet.cpu;
    }
    quiet = { since: performance.now(), cpu: cpuOf(subjects) };
  }
  throw new Error('the managers do not come to rest');
}
