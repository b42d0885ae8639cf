import { setTimeout as sleep } from 'node:timers/promises';
import { isEqual, messageOf } from '@outtree/controller-framework';
import { differences } from './differences.js';
import { LiveRun, type Run, THE_END } from './run.js';
import type { Side } from './side.js';
import type { Json, Scenario, Suite } from './suite.js';

/** A whole second, so that a time which is stamped anew after a checkpoint is a later one. */
const STEADY_MS = 1000;
const RETRY_MS = 500;
export const AGREEMENT_TIMEOUT_MS = 40_000;

/** Runs the scenario on both sides, and resolves to what differs. */
export async function playScenario(
  suite: Suite,
  scenario: Scenario,
  sides: readonly [Side, Side],
  timeoutMs: number = AGREEMENT_TIMEOUT_MS,
): Promise<readonly string[]> {
  const runs = [
    new LiveRun(suite, scenario, sides[0]),
    new LiveRun(suite, scenario, sides[1]),
  ] as const;
  try {
    return await compareRuns(...runs, timeoutMs);
  } finally {
    await Promise.all(runs.map((run) => run.stop()));
  }
}

/** Takes two runs through their checkpoints in step, and resolves to what differs at the first. */
export async function compareRuns(
  expected: Run,
  actual: Run,
  timeoutMs: number = AGREEMENT_TIMEOUT_MS,
): Promise<readonly string[]> {
  try {
    for (let index = 0; ; index++) {
      const [label, other] = await Promise.all([expected.reach(index), actual.reach(index)]);
      if (label !== other) return [`${expected.name} is at ${label}; ${actual.name} at ${other}`];
      const lines = await untilAgreed(expected, actual, { index, label, timeoutMs });
      if (lines.length > 0) return [`At ${label}:`, ...lines];
      if (label === THE_END) return [];
    }
  } catch (error) {
    return [messageOf(error)];
  }
}

/**
 * `actual` keeps what it came to even if they never agree, so that a comparison with another run
 * gives it no more time.
 */
async function untilAgreed(
  expected: Run,
  actual: Run,
  { index, label, timeoutMs }: { index: number; label: string; timeoutMs: number },
): Promise<string[]> {
  const deadline = performance.now() + timeoutMs;
  for (let previous: { state: Json; agreed: boolean } | undefined; ;) {
    const [wanted, state] = await Promise.all([expected.observe(index), actual.observe(index)]);
    const lines = differences(wanted, state, [expected.name, actual.name]);
    const agreed = lines.length === 0;
    const isSteady = isEqual(previous?.state, state);
    if (agreed && isSteady && previous?.agreed) {
      for (const run of [expected, actual]) run.keep(index, { label, state });
      return [];
    }
    if (previous && performance.now() > deadline) {
      actual.keep(index, { label, state: isSteady ? state : { ...state, keeps: 'changing' } });
      return agreed ? ['the state keeps changing'] : lines;
    }
    previous = { state, agreed };
    await sleep(agreed ? STEADY_MS : RETRY_MS);
  }
}
